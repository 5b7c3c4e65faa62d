// Conflict-free shared-memory accesses, while other warps of the block read global memory.
#pragma once

#include "kernels/api.h"

typedef enum { INTERFERENCE_LOAD, INTERFERENCE_STORE } InterferenceOp;
// Plain loads into registers, or cp.async.cg into shared memory.
typedef enum { TRAFFIC_LOAD, TRAFFIC_COPY } TrafficKind;

enum {
    INTERFERENCE_MAX_WARPS = 16, // of either kind
    INTERFERENCE_UNROLL = 32,
    INTERFERENCE_IN_FLIGHT = 4, // global loads of 16 bytes per lane
    INTERFERENCE_BURST_BYTES = INTERFERENCE_IN_FLIGHT * WARP * 16,
};

// A cache line for each block, so that blocks do not queue for one.
typedef struct {
    uint64_t cycles; // 0 until the timed warps have finished, and again after the launch
    uint64_t padding[15];
} InterferenceFlag;

// The first `warps` warps of a block access consecutive words of shared memory, which start as
// seeded_word(index, seed), and only they are timed. A thread that loads puts out the sum of what
// it read. One that stores adds the round's number to the first of its words, and puts out their
// sum.
//
// The next `traffic_warps` read `source` in bursts until those are done. Such a thread puts out
// `seed` if all that it loaded was right. Of its copies it checks only the last burst, as reading
// the others back would be counted.
typedef struct {
    InterferenceOp op;
    TrafficKind traffic;
    int width;
    uint32_t seed;
    int blocks, warps, traffic_warps, rounds;
    void *source;
    size_t source_bytes; // a power of two
    InterferenceFlag *finished;
    uint32_t *bursts; // how many each traffic warp read
    uint32_t *out;
    uint64_t *total_cycles; // of all blocks
} InterferenceJob;

KERNEL_API cudaError_t interference_fill_launch(const InterferenceJob *job);
KERNEL_API cudaError_t interference_launch(const InterferenceJob *job);
