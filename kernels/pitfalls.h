// Classic mistakes, each beside its fix. Some fault on purpose; none spins without bound.
#pragma once

#include "kernels/api.h"

typedef enum {
    PITFALL_NO_LAUNCH_BYTES,
    PITFALL_ELEMENTS_NOT_BYTES,
    PITFALL_MIB_FOR_KIB,
    PITFALL_ALIASED_EXTERNS,
    PITFALL_ODD_DOUBLE,
    PITFALL_NO_BARRIER,
    PITFALL_EARLY_RETURN,
    PITFALL_NO_OPT_IN,
    PITFALL_EMPTY_HEAP,
    PITFALL_HALF_COUNTERS,
    PITFALL_UNSYNCHRONISED_MAP,
} Pitfall;

enum {
    PITFALL_THREADS = 256,
    PITFALL_ITEMS = 100,   // fewer than threads, so that some have none
    PITFALL_COUNTS = 4096, // of each half-precision counter
    PITFALL_OPT_IN_BYTES = 64 << 10,
    PITFALL_HEAP_BYTES_PER_THREAD = 1 << 20,
};

// One block. Done right, output t is input PITFALL_THREADS - 1 - t, but for two:
// PITFALL_EARLY_RETURN counts the low bytes of the first PITFALL_ITEMS inputs, and
// PITFALL_HALF_COUNTERS puts out PITFALL_COUNTS.
typedef struct {
    Pitfall pitfall;
    bool fixed;
    const uint32_t *in;
    uint32_t *out;
    void *pool; // PITFALL_HEAP_BYTES_PER_THREAD a thread, for the fixed PITFALL_EMPTY_HEAP
} PitfallJob;

KERNEL_API cudaError_t pitfall_launch(const PitfallJob *job);
