// The library's kernels. docs/histogram-strategies.md says how each one counts.
#pragma once

#include "kernels/api.h"
#include "kernels/histogram/job.h"

// Queues the work for at most shape.keys_per_launch keys.
typedef cudaError_t (*HistogramLaunch)(const HistogramJob *job);

HistogramLaunch histogram_launcher(HistogramKernel kernel);

smemhist_status histogram_status(cudaError_t error);

// Whether the error only refuses a cooperative launch, as it may in a process that has part of the
// GPU under MPS. It is then forgotten.
bool histogram_was_refused(cudaError_t error);

// Queues a job of any length.
cudaError_t histogram_launch_all(HistogramLaunch launch, const HistogramJob *job);

// The same, but it waits for the stream, to see whether a count has wrapped around. It then stops.
cudaError_t histogram_launch_and_watch(HistogramLaunch launch, const HistogramJob *job,
                                       bool *wrapped);

typedef struct {
    uint64_t *counts;
    uint64_t *ignored; // may be NULL
    bool add;
} WideOutputs;

// Queues a job of any length, whose own outputs hold each part's counts on their way to `outputs`.
cudaError_t histogram_launch_wide(HistogramLaunch launch, const HistogramJob *job,
                                  WideOutputs outputs);
KERNEL_API cudaError_t histogram_widen_launch(const HistogramJob *job, WideOutputs outputs);

// Clears the outputs unless the job accumulates, and `words` words at `also`.
KERNEL_API cudaError_t histogram_clear_launch(const HistogramJob *job, uint32_t *also,
                                              uint32_t words);

KERNEL_API cudaError_t histogram_lane_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_scrambled_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_sliced_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_packed_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_partition_launch(const HistogramJob *job);
// This one alone takes keys that are not aligned to their size.
KERNEL_API cudaError_t histogram_cached_launch(const HistogramJob *job);
cudaError_t histogram_sampled_launch(const HistogramJob *job);

// The first step of that one. It writes to job->choice, and clears all that the others add to.
KERNEL_API cudaError_t histogram_sample_launch(const HistogramJob *job, HistogramChoices choices);
