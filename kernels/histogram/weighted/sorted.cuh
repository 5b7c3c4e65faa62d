// What the sort leaves for the summing.
#pragma once

#include "kernels/histogram/segments.cuh"
#include "kernels/histogram/weighted/kernels.h"
#include "kernels/histogram/weighted/sorting.h"

static_assert(ITEMS_PER_VECTOR == LOW_BITS_PER_VECTOR);

// It is past the end of any bucket, so its weight is dropped.
constexpr uint16_t FILLING = UINT16_MAX;

// A vector has 16 bytes in each plane, so that lanes with a vector each read side by side. The
// first plane has the places, and the others the weights.
template <typename Bits> constexpr int PLANES = 1 + ITEMS_PER_VECTOR * sizeof(Bits) / sizeof(uint4);

// One channel of one launch's items.
struct Sorted {
    uint32_t channel, buckets, tiles, plane_vectors;
    uint4 *planes;
    Segment *segments; // a list for each bucket, with room for every tile

    Sorted(const HistogramJob &job, const WeightedPass &pass, uint32_t channel)
        : channel(channel), buckets(pass.least_slices),
          tiles((job.count - 1) / tile_items(&pass) + 1),
          plane_vectors(tiles * tile_vectors(&pass)),
          planes(reinterpret_cast<uint4 *>(pass.sorting.header + 1)),
          segments(reinterpret_cast<Segment *>(
              planes + tiles * (sorted_tile_bytes(&pass) / sizeof(uint4)))) {
    }
};

// The sum over the threads before this one. By the whole block, once.
__device__ inline uint32_t sum_before(uint32_t own) {
    __shared__ uint32_t sums[WARP];
    const uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    const uint32_t within_warp = warp_inclusive_scan(own);
    if (lane == WARP - 1)
        sums[warp] = within_warp;
    __syncthreads();
    return warp_add(lane < warp ? sums[lane] : 0) + within_warp - own;
}
