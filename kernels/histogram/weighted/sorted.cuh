// What the sort leaves for the summing.
#pragma once

#include "kernels/histogram/segments.cuh"
#include "kernels/histogram/weighted/kernels.h"
#include "kernels/histogram/weighted/sorting.h"
#include "kernels/histogram/weighted/totals.cuh"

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

// Costs are counted in vectors. A bucket has this much on either side for clearing and merging its
// slots, so a part that ends near a bucket's end leaves no sliver of it.
constexpr uint32_t EDGE_COST = 2048;
// A short segment wastes most of the lines that it loads.
constexpr uint32_t SEGMENT_COST = 3;

__device__ inline uint32_t cost_of(BucketTotal total) {
    return total.vectors + SEGMENT_COST * total.segments;
}

// The bits of Totals.used for the limbs that such weights can reach. Above a weight's digits a
// window may carry into one word, which lies across two limbs.
__device__ inline uint32_t reached_limbs(Exponents exponents, WeightFormat format) {
    const uint32_t least = format.special_exponent - exponents.below_special;
    if (least >= exponents.finite_end)
        return 0;
    return limb_bits(exponent_position(least, format) / DIGIT_BITS,
                     exponent_position(exponents.finite_end - 1, format) / DIGIT_BITS +
                         format.digits + 1);
}
