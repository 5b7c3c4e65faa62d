// The search for a tile layout with few wavefronts.
#pragma once

#include "harness/model/tile.h"

typedef struct {
    TileLayout layout;
    int64_t wavefronts; // over every step of every access
} Candidate;

enum { MAX_CANDIDATES = 4 };

typedef struct {
    // The unswizzled tile and the best of each family that improves on it: fewest wavefronts
    // first, then fewest extra bytes. All are one-to-one and keep wide accesses whole and aligned.
    Candidate candidates[MAX_CANDIDATES];
    size_t count;
    TileLayout plain; // padded only as far as alignment demands
    int64_t ideal;    // what no layout can beat
} Search;

bool search_layouts(const Tile *tile, Search *search, Error *error);
