// The same loads from a shared array that is declared, or reached, in different ways.
#pragma once

#include "kernels/api.h"

typedef enum {
    ALLOC_STATIC,
    ALLOC_DYNAMIC,
    ALLOC_SPLIT,
    ALLOC_FIXED_PITCH,
    ALLOC_RUNTIME_PITCH,
    ALLOC_INLINED,
    ALLOC_NOINLINE,
    ALLOC_GENERIC,
} AllocVariant;

// The static sizes that are compiled.
#define ALLOC_STATIC_KIB 1, 2, 4, 8, 16, 32, 48
enum { ALLOC_UNROLL = 32, ALLOC_WINDOW = 4, ALLOC_PADDED_PITCH = 33 };

// The array is `rows` rows of 32 words, `pitch` words apart; a lane keeps to its own column.
// A split buffer holds `doubles` doubles, then the array, then `shorts` shorts.
typedef struct {
    AllocVariant variant;
    int bytes, rows, pitch;
    int doubles, shorts;
    uint32_t seed;
    int blocks, rounds;
    uint32_t *out;
    uint64_t *clocks;
} AllocJob;

// Full blocks. Round r reads the ALLOC_WINDOW rows from r * ALLOC_WINDOW (wrapping at `rows`, a
// multiple of it) in turn, ALLOC_UNROLL loads in all. A word is seeded_word(32 * row + lane, seed).
// A thread puts out the sum of its loads, and of its share of a split buffer's doubles and shorts,
// which hold their own index. With negative rounds it returns at once.
KERNEL_API cudaError_t alloc_bandwidth_launch(const AllocJob *job);
// One warp follows rounds * ALLOC_UNROLL links down its columns from row 0, and puts out the last.
// A link is the index of the word below, or in a padded array the number of its row.
KERNEL_API cudaError_t alloc_latency_launch(const AllocJob *job);
// By the occupancy API, for blocks of 256 threads.
KERNEL_API cudaError_t alloc_blocks_per_sm(const AllocJob *job, int *blocks);
