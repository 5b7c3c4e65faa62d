// The axes and metrics of `copy`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/copy.h"

enum { METHOD, LAYOUT, ROW_BYTES, BOX_ROWS, SMS };
enum {
    LAYOUT_PLAIN,
    LAYOUT_PAD16,
    LAYOUT_PAD32,
    LAYOUT_SWIZZLE32,
    LAYOUT_SWIZZLE64,
    LAYOUT_SWIZZLE128,
    LAYOUT_COLUMNS
};
enum { SMS_ONE, SMS_ALL };
enum { BYTES_PER_CLOCK, CYCLES, LATENCY, BARRIER, CYCLES_PREDICTED, FETCHED };
