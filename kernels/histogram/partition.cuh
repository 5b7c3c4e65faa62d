// Two kernels, for more bins than a few slices hold. The first sorts each tile of keys into buckets
// by their high bits and stores the low 16. The second counts each bucket in shared memory.
#pragma once

#include "kernels/histogram/tiles.cuh"

// The scratch, and its layout. One bin past the last counts the ignored keys.
struct Partition {
    uint32_t buckets, tiles;
    uint32_t runs, run_bits, run_step;
    BucketTotal *totals;
    uint4 *low_bits;  // TILE_KEYS for each place
    uint16_t *starts; // for each place, those of its buckets and then its end

    // Tiles are sorted in a shuffled order, so that any range of places is a fair sample. They stay
    // together in runs, which memory delivers faster.
    __device__ uint32_t tile_at(uint32_t place) const {
        const uint32_t turn = tiles - 1 - place;
        const uint32_t run = turn >> run_bits;
        return run < runs ? turn + ((run * run_step % runs - run) << run_bits) : turn;
    }
};

constexpr int LOW_BITS_PER_VECTOR = KEYS_PER_VECTOR<uint16_t>;
constexpr int SORTED_VECTORS = TILE_KEYS / LOW_BITS_PER_VECTOR;

__device__ inline uint32_t warp_inclusive_scan(uint32_t value) {
    for (int distance = 1; distance < WARP; distance *= 2) {
        const uint32_t lower = __shfl_up_sync(ALL_LANES, value, distance);
        value += threadIdx.x % WARP >= distance ? lower : 0;
    }
    return value;
}

cudaError_t launch_sort(const HistogramJob &job, const Partition &partition);
