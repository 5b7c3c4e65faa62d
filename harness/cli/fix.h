// What `fix` has found for one array, and the advice that it gives.
#pragma once

#include "harness/model/ranking.h"

typedef struct {
    Tile tile;
    Search search;
    Ranking ranking;
} Fix;

// Which layout to take and when, with the code for each.
void add_fix_advice(Text *out, const Fix *fix);
