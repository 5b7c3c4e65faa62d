// The sizes of a partition, which sorts tiles of items by their slice of the bins. Each slice then
// reads only its own items, and is called a bucket.
#pragma once

#include "kernels/histogram/job.h"
#include "kernels/histogram/weighted/pass.h"

enum {
    SORTED_PER_THREAD = 16,
    // Sorted items go in vectors, and each vector's items are all of one bucket.
    ITEMS_PER_VECTOR = 8,
    // Lanes that add to one word take turns, so a bucket has several.
    CURSORS_PER_BUCKET = 8,
};

// The scratch starts with this. Only the first two members need clearing.
typedef struct __attribute__((aligned(SCRATCH_ALIGNMENT))) SortingHeader {
    uint32_t reached_limbs[SMEMHIST_MAX_CHANNELS]; // as Totals.used will be after the summing
    BucketTotal growing[FULL_BLOCK];               // during a sort
    BucketTotal totals[FULL_BLOCK];                // after it
    uint32_t cost_before[FULL_BLOCK];
} SortingHeader;

HOST_AND_DEVICE uint32_t tile_items(const WeightedPass *pass) {
    return pass->sorting.threads * SORTED_PER_THREAD;
}

// With room to fill each bucket's last vector, in whole lines of the cache.
HOST_AND_DEVICE uint32_t tile_vectors(const WeightedPass *pass) {
    const uint32_t line = 8;
    return (tile_items(pass) / ITEMS_PER_VECTOR + pass->least_slices + line - 1) / line * line;
}

// An item is its weight and its place in the bucket.
HOST_AND_DEVICE uint32_t sorted_tile_bytes(const WeightedPass *pass) {
    return tile_vectors(pass) * ITEMS_PER_VECTOR *
           (pass->weight_bytes + (uint32_t)sizeof(uint16_t));
}

// One more bucket takes the items that have no bin in this pass.
HOST_AND_DEVICE uint32_t sort_shared_bytes(const WeightedPass *pass) {
    return sorted_tile_bytes(pass) +
           (pass->least_slices + 1) * CURSORS_PER_BUCKET * (uint32_t)sizeof(uint32_t);
}
