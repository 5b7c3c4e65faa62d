// The axes and metrics of `storage`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/storage.h"

enum { PLACE, READS };
enum { READS_UNIFORM, READS_PER_LANE, READS_RANDOM };
enum { CYCLES, BLOCKS_PER_SM, INSTRUCTIONS };

static inline bool is_table(int64_t place) {
    return place >= TABLE_SHARED && place <= TABLE_MAPPED;
}
