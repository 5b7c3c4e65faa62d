// The axes and metrics of `histogram`, by name.
#pragma once

#include "bench/histogram/strategy.h"
#include "bench/support/spec.h"

enum { KEY, BINS, DATA, BYTES, STRATEGY };
enum {
    GB_PER_S,
    BYTES_PER_CLOCK,
    KEYS,
    KERNEL,
    WAVEFRONTS,
    CONFLICTS,
    INSTRUCTIONS,
    DRAM_BYTES,
    L2_BYTES
};
typedef enum { KEY_U8, KEY_U16, KEY_U32 } KeyType;
