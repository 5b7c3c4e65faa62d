// Warps that keep a chosen number of shared-memory loads in flight.
#pragma once

#include "kernels/sm_clock.h"

enum {
    SATURATION_UNROLL = 64, // loads per thread per round, over all its chains
    SATURATION_MAX_LOADS = 8,
    SATURATION_SLOTS = 7,
    SATURATION_SLOT_BYTES = 4096,
};

// Shared memory is a ring of slots. At a lane's offset in each slot stands the address of the same
// place in the next, followed by seeded words. A thread follows `loads` chains round the ring, and
// chain c starts in slot c. It puts out the sum of 2c + 1 times the words that chain c read last,
// with the address counted from the ring's start.
typedef struct {
    int width, loads;
    int32_t offsets[WARP];
    uint32_t seed;
    int blocks, threads, shared_bytes, rounds;
    uint32_t *out;
    SmClock clock;
} SaturationJob;

// How many of the job's blocks an SM holds at once.
KERNEL_API cudaError_t saturation_resident_blocks(const SaturationJob *job, int *blocks);
KERNEL_API cudaError_t saturation_launch(const SaturationJob *job);
