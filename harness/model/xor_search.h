// A local search among the layouts that XOR bits of the row into the column.
#pragma once

#include "harness/model/workload.h"

// The lowest bit of an element's index that a layout may change to any effect.
int lowest_free_bit(const Tile *tile);
// The best that it finds at this pitch. It is seeded, so answers repeat.
TileLayout search_xor_maps(const Workload *workload, int pitch);
