// The axes and metrics of `align`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/align.h"

enum { CASE, WIDTH, OFFSET };
enum {
    SHIFTED,
    STATIC4,
    STATIC16,
    STATIC128,
    DYNAMIC4,
    DYNAMIC16,
    DYNAMIC128,
    STRUCT12,
    STRUCT16,
    SEPARATE,
    DOT
};
enum {
    CYCLES,
    BYTES_PER_CLOCK,
    BASE,
    REQUESTS_EXPECTED,
    LOADS,
    STORES,
    PREDICTED,
    WAVEFRONTS,
    CONFLICTS,
    GLOBAL_EXPECTED,
    GLOBAL
};

static inline bool is_declared(int64_t kind) {
    return kind >= STATIC4 && kind <= DYNAMIC128;
}
