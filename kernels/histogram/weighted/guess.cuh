// The verdict on a guessed number of bins. It is ready once every key has been seen, long before
// the sums are, so the host can finish its call meanwhile.
#pragma once

#include "kernels/histogram/bins.cuh"
#include "kernels/histogram/weighted/pass.h"

// By one thread, for some keys that were all looked at. Whoever reports the last gives the verdict.
// Keys may be reported again after that, but not before.
__device__ inline void report_keys(const HistogramJob &job, const WeightedPass &pass, uint32_t keys,
                                   bool any_ignored, bool last_bin_is_used) {
    // These share a word with the count, so they arrive before it with no fence.
    constexpr unsigned long long ignored_bit = 1ULL << 63, last_bin_bit = 1ULL << 62;
    if (!job.verdict)
        return;
    auto *reports = reinterpret_cast<unsigned long long *>(pass.reports);
    if (any_ignored || last_bin_is_used)
        atomicOr(reports, any_ignored ? ignored_bit : last_bin_bit);
    const unsigned long long all = atomicAdd(reports, keys) + keys;
    if (all % last_bin_bit == pass.all_items)
        judge_guess(job, all & ignored_bit, all & last_bin_bit);
}

// Takes note of a batch's keys.
template <int N>
__device__ void look_at_bins(const HistogramJob &job, const uint32_t (&bins)[N], uint32_t &ignored,
                             bool &last_bin_is_used) {
#pragma unroll
    for (const uint32_t bin : bins)
        ignored += bin >= job.binning.bins;
    if (!job.verdict)
        return;
#pragma unroll
    for (const uint32_t bin : bins)
        last_bin_is_used |= bin == job.binning.all_counts - 1;
}

// By the whole block, with what each thread has noted of the block's keys. The last thread
// reports, as it has least else to do.
__device__ inline void report_block(const HistogramJob &job, const WeightedPass &pass,
                                    uint32_t keys, uint32_t ignored, bool last_bin_is_used) {
    if (!job.verdict)
        return;
    const bool any_ignored = __syncthreads_or(warp_add(ignored));
    last_bin_is_used = __syncthreads_or(last_bin_is_used);
    if (threadIdx.x == blockDim.x - 1)
        report_keys(job, pass, keys, any_ignored, last_bin_is_used);
}
