// The sizes of a partition, which sorts tiles of items by their slice of the bins. Each slice then
// reads only its own items, and is called a bucket.
#pragma once

#include "kernels/histogram/job.h"
#include "kernels/histogram/weighted/exchanging.h"

enum {
    SORTED_PER_THREAD = 16,
    // Sorted items go in vectors, and each vector's items are all of one bucket.
    ITEMS_PER_VECTOR = 8,
    // Lanes that add to one word take turns, so a bucket has several.
    CURSORS_PER_BUCKET = 8,
};

// The exponents of a channel's weights, leaving out zeros. Each member only grows, from 0.
typedef struct {
    uint32_t below_special; // how far the least is below that of NaN and the infinities
    uint32_t finite_end;    // one more than the greatest that is not theirs
    uint32_t greatest;
} Exponents;

// The scratch starts with this. Only the members before `totals` need clearing.
typedef struct __attribute__((aligned(SCRATCH_ALIGNMENT))) SortingHeader {
    Exchange exchange;
    Exponents exponents[SMEMHIST_MAX_CHANNELS];
    BucketTotal growing[FULL_BLOCK]; // during a sort
    BucketTotal totals[FULL_BLOCK];  // after it
    uint32_t cost_before[FULL_BLOCK];
    bool is_even; // each block then takes whole buckets, whatever they cost
    // It has no words unless the channel's sums are rounded straight from this window.
    Window rounded[SMEMHIST_MAX_CHANNELS];
    Exponents first_round[MOST_EXCHANGING_BLOCKS]; // of each block in an exchange
} SortingHeader;

HOST_AND_DEVICE uint32_t exchanged_items(const WeightedPass *pass) {
    return pass->sorting.after_exchange ? pass->sorting.header->exchange.taken : 0;
}

// The sums are then written, and the later kernels have nothing to do.
HOST_AND_DEVICE bool all_is_exchanged(const WeightedPass *pass) {
    return pass->sorting.after_exchange && exchanged_items(pass) == pass->all_items;
}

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

// The window that holds every weight, and any sum of `items` of them with no carry out of it. It
// has no words if there is none.
HOST_AND_DEVICE Window window_for_all(Exponents exponents, uint32_t items, uint32_t words_allowed,
                                      WeightFormat format) {
    const uint32_t least = format.special_exponent - exponents.below_special;
    Window window = {least, 0};
    if (!least || least > exponents.greatest || exponents.greatest == format.special_exponent)
        return window;
    const uint32_t range = exponents.greatest - least;
    const uint32_t weight_bits = range + (uint32_t)format.fraction_bits + 1;
    const uint32_t sum_bits = weight_bits + (uint32_t)highest_bit(items | 1) + 1;
    // The highest word has room for only 30 bits on either side of its zero.
    const uint32_t for_sums = (sum_bits + 2 + DIGIT_BITS - 1) / DIGIT_BITS;
    const uint32_t for_weights = range / DIGIT_BITS + (uint32_t)format.digits;
    const uint32_t words = for_sums > for_weights ? for_sums : for_weights;
    if (words <= words_allowed && words <= MAX_ROUNDED_WORDS &&
        least + window_span(words, format) <= format.special_exponent)
        window.words = words;
    return window;
}
