// Ways to count keys into bins. docs/histograms.md says which to use.
#pragma once

#include "kernels/api.h"

enum { PARTITION_BUCKETS = 32, PARTITION_TILE = 16 * FULL_BLOCK, PARTITION_SORT_BYTES = 37 << 10 };

typedef struct {
    const void *keys; // 16-byte aligned, and every key below `bins`
    int key_bytes;
    uint32_t count;
    uint32_t bins;
    uint32_t *counts;

    int blocks, shared_bytes;
    int slices;          // that the bins are cut into; it divides `blocks`
    uint32_t slice_bins; // a multiple of 32
    void *scratch;
    size_t scratch_bytes;
} HistogramJob;

// Skewing a bin's place puts multiples of 32, and of 1,024, into different banks. It takes two
// instructions where an XOR of the same bits takes four, for 3% more memory.
HOST_AND_DEVICE uint32_t scrambled_place(uint32_t word) {
    return word + (word >> 5) + (word >> 10);
}

// Each clears `counts`, counts and merges.
typedef cudaError_t (*HistogramLaunch)(const HistogramJob *job);

KERNEL_API cudaError_t histogram_global_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_aggregated_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_block_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_warp_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_lane_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_scrambled_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_sliced_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_packed16_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_packed8_launch(const HistogramJob *job);
// These two need `slice_bins` to be a power of two.
KERNEL_API cudaError_t histogram_cluster_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_partition_launch(const HistogramJob *job);
KERNEL_API size_t histogram_partition_scratch(uint32_t count);

KERNEL_API cudaError_t histogram_cub_launch(const HistogramJob *job);
KERNEL_API cudaError_t histogram_cub_scratch(const HistogramJob *job, size_t *bytes);

// The speed limit: only reads. Each warp writes the sum of its keys to `counts`.
KERNEL_API cudaError_t histogram_read_launch(const HistogramJob *job);
