// How much shared memory each architecture has, and how many blocks that leaves room for.
#pragma once

#include "harness/base/error.h"

#include <stdint.h>

// Static and dynamic together, without opt-in.
enum { DEFAULT_SHARED_BYTES = 48 << 10 };
// Per thread. Up to the default, registers never limit the blocks per SM.
enum { DEFAULT_REGISTERS = 32, MAX_REGISTERS = 255 };

typedef struct {
    int arch;
    int threads_per_sm, blocks_per_sm;
    int sm_kib, block_kib;
    bool usual; // listed when no architecture is named
} Capacity;

// Ends with a row whose arch is 0.
extern const Capacity capacities[];

// From "sm_90", "90" or "9.0".
bool find_capacity(const char *name, const Capacity **capacity, Error *error);
// Of this architecture, or of the last one before it.
const Capacity *nearest_capacity(int arch);
// What the CUDA runtime's occupancy calculator gives; 0 if the block does not fit.
// `shared_bytes` is static and dynamic together, and `registers` is per thread.
int resident_blocks(const Capacity *capacity, int threads, int registers, int64_t shared_bytes);
