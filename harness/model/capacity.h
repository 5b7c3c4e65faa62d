// How much shared memory each architecture has, and how many blocks that leaves room for.
#pragma once

#include "harness/base/error.h"

#include <stdint.h>

// Static and dynamic together, without opt-in.
enum { DEFAULT_SHARED_BYTES = 48 << 10 };

typedef struct {
    int arch;
    int threads_per_sm;
    int sm_kib, block_kib;
    bool usual; // listed when no architecture is named
} Capacity;

// Ends with a row whose arch is 0.
extern const Capacity capacities[];

// From "sm_90", "90" or "9.0".
bool find_capacity(const char *name, const Capacity **capacity, Error *error);
// For a kernel of up to 32 registers a thread; 0 if it does not fit.
bool blocks_per_sm(const Capacity *capacity, int threads, int64_t static_bytes,
                   int64_t dynamic_bytes, int *blocks, Error *error);
