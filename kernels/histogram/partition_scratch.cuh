// For more bins than a few slices hold. One kernel sorts each tile of keys into buckets by their
// high bits and stores the low 16. Another counts each bucket in shared memory.
#pragma once

#include "kernels/histogram/tiles.cuh"

// The scratch, and its layout. One bin past the last counts the ignored keys.
struct Partition {
    uint32_t buckets, tiles;
    uint32_t most_stored; // as in HistogramShape
    BucketTotal *totals;
    uint32_t *loose_bins;
    uint4 *low_bits;   // TILE_KEYS for each tile
    Segment *segments; // a list for each bucket, with room for every tile
};

// A tile whose keys lie within so many bins needs no sorting.
constexpr uint32_t WINDOW_BINS = 9 << 10;

constexpr int LOW_BITS_PER_VECTOR = KEYS_PER_VECTOR<uint16_t>;
constexpr int SORTED_VECTORS = TILE_KEYS / LOW_BITS_PER_VECTOR;

cudaError_t launch_sort(const HistogramJob &job, const Partition &partition);
cudaError_t launch_store(const HistogramJob &job, const Partition &partition);
