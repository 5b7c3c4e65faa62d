// Setting shared memory up for a block, and the barriers that it takes.
#pragma once

#include "kernels/api.h"

typedef enum {
    INIT_BARRIER,
    INIT_ONE_THREAD,
    INIT_ONE_WARP,
    INIT_ALL_THREADS,
    INIT_CLEAR_WORDS,
    INIT_CLEAR_VECTORS
} InitTask;

enum { INIT_UNROLL = 4 };

// Step s writes seed + s to the value or the whole array, waits, lets every thread read a word of
// it, and waits again. A thread puts out the sum of what it read. INIT_BARRIER only waits, once a
// step, and puts out the sum of the values.
typedef struct {
    InitTask task;
    int bytes; // a multiple of 16
    uint32_t seed;
    int blocks, threads, steps;
    uint32_t *out;
    uint64_t *clocks;
} InitJob;

KERNEL_API cudaError_t init_launch(const InitJob *job);
