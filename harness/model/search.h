// The search for a tile's layouts with few wavefronts.
#pragma once

#include "harness/model/tile.h"

typedef struct {
    TileLayout layout;
    int64_t wavefronts;        // over every request of every access that has a rule
    int64_t merged_wavefronts; // the same once nvcc has merged what it can
} Candidate;

enum { MAX_CANDIDATES = 12 };

typedef struct {
    // The plain tile, padded only as far as alignment demands; then the best of each family that
    // improves on it; then TMA's layouts. All are one-to-one and keep wide accesses whole and
    // aligned.
    Candidate candidates[MAX_CANDIDATES];
    size_t count;
    int64_t ideal; // what no layout can beat without merging
    // If the last columns are never accessed, a shorter row that beats the plain tile; else its
    // pitch is 0.
    Candidate trimmed;
} Search;

bool search_layouts(const Tile *tile, const Rule *rule, Search *search, Error *error);
