// What each of a search's layouts costs beside its wavefronts, and which to recommend.
#pragma once

#include "harness/model/capacity.h"
#include "harness/model/search.h"

// The rest of the kernel, which decides how many blocks an SM holds.
typedef struct {
    int threads, registers;
    int64_t shared_bytes; // all of the block's, with the tile as it is declared
} Footprint;

typedef struct {
    TileLayout layout;
    bool is_plain;
    int64_t wavefronts;
    // The same at the widths that nvcc should choose, without and with unrolling.
    int64_t compiled_wavefronts, unrolled_wavefronts;
    int64_t fetches;      // of cp.async.cg
    int64_t instructions; // that it adds: split accesses, and arithmetic that `addresses` misses
    int64_t extra_bytes;
    int64_t block_bytes; // with the block's other arrays
    // It takes the block past 48 KiB, where a static array no longer compiles and a dynamic one no
    // longer launches without opt-in.
    bool needs_opt_in;
    int blocks; // per SM
    int operations, addresses;
    // What it is ranked by: the blocks per SM if each address beyond the plain tile's takes another
    // register, and the plain tile's blocks if that loses less than a tenth of them.
    int ranked_blocks;
} Choice;

typedef struct {
    // Of those that can be pasted, fewest wavefronts first, and fewest fetches; then most blocks
    // per SM, least index arithmetic and fewest bytes.
    Choice choices[MAX_CANDIDATES];
    size_t count;
    const Choice *plain;
    const Choice *best;        // the first that should save more than it costs, or the plain tile
    const Choice *best_linear; // the same among those that change only the row pitch
    // These are NULL unless they have fewer wavefronts than the plain tile.
    const Choice *padded;   // the best without a swizzle
    const Choice *swizzled; // the best that takes no more bytes
    // The one that beats the best once a loop is unrolled, or NULL.
    const Choice *if_unrolled;
} Ranking;

// Whether the kernel still compiles and launches with it, as it does now.
bool choice_fits(const Choice *choice);
// The ranking points into itself, so it must not be copied.
void rank_layouts(const Tile *tile, const Search *search, const Rule *rule, Footprint footprint,
                  Ranking *ranking);
