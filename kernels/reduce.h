// The ways to sum one value per thread over a block, and a shuffle by itself.
#pragma once

#include "kernels/sm_clock.h"

typedef enum {
    REDUCE_INTERLEAVED,
    REDUCE_SEQUENTIAL,
    REDUCE_SHUFFLE,
    REDUCE_REDUX,
    REDUCE_ATOMIC,
    REDUCE_WARP_ATOMIC,
    REDUCE_CUB,
    REDUCE_LONE_SHUFFLE
} ReduceMethod;

typedef enum { REDUCE_I32, REDUCE_F32, REDUCE_F64 } ReduceType;

enum { REDUCE_SHUFFLE_UNROLL = 32, REDUCE_SHUFFLE_RING = WARP - 1 };

// Small whole numbers, so that a floating-point sum is exact in any order.
HOST_AND_DEVICE int reduce_value(uint32_t thread, uint32_t seed) {
    return (int)(seeded_word(thread, seed) & 0xff);
}

// Step s sums reduce_value + s over the block into thread 0, and ends with the barrier that frees
// the shared memory for the next. A block puts out one word: the sum of the words of its sums.
//
// In a step of REDUCE_LONE_SHUFFLE each of the first REDUCE_SHUFFLE_RING lanes takes the value of
// the next of them. A warp puts out one word: the sum of 2 * lane + 1 times the values at the end.
typedef struct {
    ReduceMethod method;
    ReduceType type;
    uint32_t seed;
    int zero; // makes each step wait for the last, which the compiler cannot see through
    int blocks, threads, steps;
    uint32_t *out;
    SmClock clock;
} ReduceJob;

// How many of the job's blocks an SM holds at once.
KERNEL_API cudaError_t reduce_resident_blocks(const ReduceJob *job, int *blocks);
KERNEL_API cudaError_t reduce_launch(const ReduceJob *job);
