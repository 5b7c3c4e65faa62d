// The rule for cp.async.cg, which bypasses the L1 and with it the banks' turns: the SM asks the L2
// for the data in fetches, one per clock, and each fetch is one wavefront into shared memory.
// docs/bank-rule.md states the rule. Device code may call the inline function.
#pragma once

#include "harness/model/rule.h"

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, CHUNK_BYTES = 16 };

// Lanes share a fetch if they have the same source line, the same destination line and the same
// value of this. `whole_sector` says whether another lane moves the other half of the source's
// sector to the other half of the destination's.
MODEL_INLINE int bypass_shape(int32_t source, int32_t destination, bool whole_sector) {
    const int shuffle = (source ^ destination) / CHUNK_BYTES & 3;
    return shuffle * 4 + (whole_sector ? 2 : source / CHUNK_BYTES & 1);
}

// Offsets are bytes from a multiple of 128, and negative for an inactive lane. Returns the number
// of fetches, and gives each lane its own, counted from 0. A lane gets -1 if it is inactive or its
// copy is dropped because another lane has its destination.
int bypass_fetches(const int32_t sources[LANES], const int32_t destinations[LANES],
                   int fetches[LANES]);
// The clocks in which the request's pairs of source and destination lines are looked up.
int bypass_lookup_cycles(const int32_t sources[LANES], const int32_t destinations[LANES]);
