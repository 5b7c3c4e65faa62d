// The axes and metrics of `reduce`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/reduce.h"

enum { METHOD, TYPE, THREADS };
enum { CYCLES, THROUGHPUT, BLOCKS_PER_SM, WAVEFRONTS, CONFLICTS };

// All lanes retry a compare-and-swap loop, which is slower than the rest by orders of magnitude.
static inline bool retries_in_every_lane(const Point *point) {
    return point->value[METHOD] == REDUCE_ATOMIC && point->value[TYPE] != REDUCE_I32;
}
