// The axes and metrics of `scatter`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/scatter.h"

enum { TYPE, FIELDS, GROUPS, DATA, ITEMS_PER_THREAD, STRATEGY };
enum { RATE, SHARED_BYTES, RELATIVE_ERROR, INSTRUCTIONS };
// Not a multiple of any block's share, so the last block always has idle threads.
enum { ITEMS = (1 << 22) - 37, MAX_GROUPS = 16384, FILTERED_ONE_IN = 8 };
enum { FIELD_F32, FIELD_F64 };
