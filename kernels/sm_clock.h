// Timing an SM that holds several blocks. One block's own clock will not do, as the scheduler may
// let it finish long before its neighbours.
#pragma once

#include "kernels/api.h"

typedef struct {
    uint64_t start, stop;
    uint32_t sm;
} BlockSpan;

typedef struct {
    BlockSpan *spans; // one for each block
    // For each of the first `count` blocks: the cycles from the first start to the last stop on its
    // SM, divided by the blocks that ran there.
    uint64_t *cycles_per_block;
    int count;
} SmClock;
