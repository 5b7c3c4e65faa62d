// What each of a search's layouts costs beside its wavefronts, and which should be fastest.
#pragma once

#include "harness/model/capacity.h"
#include "harness/model/search.h"

typedef struct {
    TileLayout layout;
    bool is_plain;
    int64_t wavefronts, merged_wavefronts;
    int64_t bypass_wavefronts; // of cp.async.cg, which the others leave out
    int64_t extra_bytes;
    int64_t block_bytes; // with the block's other arrays
    int blocks;          // per SM
    int operations, addresses;
    // What it is ranked by: the blocks per SM if each address beyond the plain tile's takes another
    // register, and the plain tile's blocks if that loses less than a tenth of them.
    int ranked_blocks;
} Choice;

typedef struct {
    // Of those that fit, fewest wavefronts first, also for cp.async.cg; then most blocks per SM,
    // least index arithmetic and fewest bytes.
    Choice choices[MAX_CANDIDATES];
    size_t count;
    const Choice *plain;
    const Choice *best; // the first, unless its addresses should cost more than it saves
    // These are NULL unless they have fewer wavefronts than the plain tile.
    const Choice *padded;   // the best without a swizzle
    const Choice *swizzled; // the best that takes no more bytes
    // The one that beats the best once nvcc has merged accesses, or NULL.
    const Choice *merging;
} Ranking;

// The ranking points into itself, so it must not be copied.
void rank_layouts(const Tile *tile, const Search *search, const Rule *rule, int registers,
                  Ranking *ranking);
