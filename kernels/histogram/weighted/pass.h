// What the planner tells the weighted kernels, and the sizes that both must agree on.
#pragma once

#include "kernels/histogram/smemhist.h"
#include "kernels/histogram/weighted/exact_sum.h"

enum {
    MOST_ITEMS_PER_BATCH = 8, // that a thread loads at once

    // Each warp has slots of its own for its commonest keys.
    HOT_KEYS = 2,
    FEW_HOT_SLOTS = 8,
    MANY_HOT_SLOTS = 16,
    // A warp empties those with one lane for each word.
    MAX_WINDOW_WORDS = WARP,
    // A sum that is rounded straight from its window fits a 128-bit integer.
    MAX_ROUNDED_WORDS = 4,
    // Each row of slots may start this many banks after the last.
    ROW_STAGGER = 4,

    // At least what the summing kernel needs beside its bins.
    WEIGHTED_STATIC_BYTES = 768,
    // An entry of the table for what misses the slots is a tag and a 64-bit sum.
    SPILL_ENTRY_WORDS = 3,
};

// The exact sums in global memory. Each channel has a row of specials, then a row for each limb, so
// that the few limbs which most weights reach lie close together.
typedef struct {
    uint32_t *used; // for each channel, the limbs that may not be zero
    int64_t *rows;
    uint32_t first_bin, bins;
    int lowest_limb, limbs;
} Totals;

HOST_AND_DEVICE size_t totals_cells(Totals totals, uint32_t channels) {
    return (size_t)channels * (size_t)(1 + totals.limbs) * totals.bins;
}

// The exponents that a block adds up in shared memory, and the words that each bin needs for them.
typedef struct {
    uint32_t least_exponent, words;
} Window;

// For a pass that sorts its items first. sorting.h has the sizes that follow from it.
typedef struct {
    uint32_t threads; // for each tile, or 0 if there is no sort
    uint32_t tiles;   // that the scratch has room for
    // One sort takes every item and nothing else is added, so a bucket's sums are the final ones.
    bool may_round;
    // An exchange comes first, which may take any number of the call's last items.
    bool after_exchange;
    size_t first_item; // of this launch, in the call
    struct SortingHeader *header;
} Sorting;

// One reading of the input, for as many channels and bins as the scratch has room for.
typedef struct {
    Totals totals;
    int cleared_rows; // of each channel's totals, by the call's first kernel
    uint32_t channels;
    uint32_t summed_bins;  // of the totals' bins, how many have a sum in the output
    uint32_t reached_bins; // and how many a key can belong to

    const char *weights[SMEMHIST_MAX_CHANNELS];
    uint32_t weight_bytes, weight_stride;
    // Keys are their own bins and have 4 or 8 bytes, and every array is packed and aligned to 16.
    bool in_vectors;

    void *counts;
    uint32_t count_bytes; // 0 unless this pass counts
    size_t all_items;     // of the call
    uint64_t *reports;    // of the keys that have been seen, if the job has a verdict
    double *sums;         // of its first channel and bin
    size_t sums_stride;

    int blocks_per_channel, shared_bytes;
    // The bins are cut into slices, each with blocks of its own. A sample of the weights decides
    // how many: more slices leave room for a wider window.
    uint32_t least_slices, most_slices;
    uint32_t spill_entries; // a power of two
    bool keeps_bins;        // if not, shared memory holds only the commonest keys
    Sorting sorting;
} WeightedPass;

// Scrambling moves a bin within its row of 32, so parts are made of whole rows.
HOST_AND_DEVICE uint32_t bins_per_part(uint32_t bins, uint32_t parts) {
    return (bins + parts * WARP - 1) / (parts * WARP) * WARP;
}

// The counts are shared out among the blocks of all channels, which leaves most room for sums.
HOST_AND_DEVICE uint32_t counted_bins(const WeightedPass *pass, uint32_t slices) {
    const uint32_t per_channel = bins_per_part(pass->reached_bins, pass->channels);
    return pass->count_bytes ? bins_per_part(per_channel, slices) : 0;
}

HOST_AND_DEVICE uint32_t kept_bins(const WeightedPass *pass, uint32_t slices) {
    return pass->keeps_bins ? bins_per_part(pass->reached_bins, slices) : 0;
}

// Shared memory holds the counts and a spare row for them, a row of slots for each word, and from
// this word on the spills.
HOST_AND_DEVICE uint32_t first_spill_word(const WeightedPass *pass) {
    const uint32_t all = (uint32_t)pass->shared_bytes / sizeof(uint32_t);
    return (all - SPILL_ENTRY_WORDS * pass->spill_entries) / WARP * WARP;
}

HOST_AND_DEVICE uint32_t room_for_slots(const WeightedPass *pass, uint32_t slices) {
    const uint32_t all = first_spill_word(pass);
    const uint32_t counts = counted_bins(pass, slices) + WARP;
    return all > counts ? all - counts : 0;
}

// Each warp's hot slots, and the bins' copies.
HOST_AND_DEVICE uint32_t slots_per_word(uint32_t bins, uint32_t copies, uint32_t hot_slots) {
    return bins * copies + FULL_BLOCK / WARP * HOT_KEYS * hot_slots + ROW_STAGGER;
}

HOST_AND_DEVICE uint32_t words_that_fit(const WeightedPass *pass, uint32_t slices) {
    return room_for_slots(pass, slices) / slots_per_word(kept_bins(pass, slices), 1, FEW_HOT_SLOTS);
}

// How many exponents a window of this many words takes.
HOST_AND_DEVICE uint32_t window_span(uint32_t words, WeightFormat format) {
    return DIGIT_BITS * (words + 1 - (uint32_t)format.digits);
}

// A window holds only normal weights, so it must lie within their exponents.
HOST_AND_DEVICE uint32_t widest_window(WeightFormat format) {
    const uint32_t words = (format.special_exponent - 1) / DIGIT_BITS + (uint32_t)format.digits - 1;
    return words < MAX_WINDOW_WORDS ? words : (uint32_t)MAX_WINDOW_WORDS;
}
