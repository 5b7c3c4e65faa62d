// The weighted kernels. docs/weights.md says how they work.
#pragma once

#include "kernels/histogram/job.h"
#include "kernels/histogram/weighted/pass.h"

// What to do with the totals once a launch has added to them.
typedef struct {
    bool round;   // into the sums
    bool add_old; // what the sums hold is one more term
    bool carry;   // so that the totals can take another launch's additions
    bool clear;   // so that they can serve the next pass
} Finish;

// Comes first. It clears the totals, and the counts and `ignored` unless the job accumulates.
KERNEL_API cudaError_t weighted_clear_launch(const HistogramJob *job, const WeightedPass *pass);
// Comes first in its place where the pass offers items to an exchange. It is a cooperative launch.
KERNEL_API cudaError_t weighted_exchange_launch(const HistogramJob *job, const WeightedPass *pass);
// For from 1 to MAX_KEYS_PER_LAUNCH keys. With shape.one_launch, it too can come first.
KERNEL_API cudaError_t weighted_sum_launch(const HistogramJob *job, const WeightedPass *pass);
// A pass that sorts has these three in its place, for as many tiles as the scratch has room for.
KERNEL_API cudaError_t weighted_sort_launch(const HistogramJob *job, const WeightedPass *pass,
                                            uint32_t channel);
KERNEL_API cudaError_t weighted_prepare_launch(const HistogramJob *job, const WeightedPass *pass,
                                               uint32_t channel);
KERNEL_API cudaError_t weighted_buckets_launch(const HistogramJob *job, const WeightedPass *pass,
                                               uint32_t channel);
KERNEL_API cudaError_t weighted_finish_launch(const HistogramJob *job, const WeightedPass *pass,
                                              Finish finish);
