// Tensor-core products of half-precision tiles whose operands are in shared memory or registers.
#pragma once

#include "kernels/api.h"

// A tile is cut into panels of columns, which follow one another. A swizzle then XORs the number of
// each 16-byte chunk with that of its 128-byte line. wgmma reads plain panels of 16 bytes, and
// swizzled ones of 32, 64 or 128.
typedef struct {
    uint32_t panel_bytes;
    uint32_t swizzle_mask; // panel_bytes - 16, or 0 for no swizzle
} MmaLayout;

typedef enum { MMA_SHARED, MMA_REGISTERS } MmaPlace;

enum {
    MMA_M = 64,
    MMA_K = 16,
    MMA_STEPS = 4, // products per round, each MMA_K further along the tiles' rows
    MMA_TILE_K = MMA_STEPS * MMA_K,
    MMA_MAX_N = 256,
    MMA_SYNC_MAX_N = 64,
    MMA_WARPGROUP = 4, // warps
    MMA_MAX_WARPS = 8, // more would not leave each the registers for the largest n
};

HOST_AND_DEVICE uint32_t mma_weight(int row, int column) {
    return (uint32_t)(2 * (row * MMA_MAX_N + column) + 1);
}

// Every warpgroup of wgmma, or warp of mma.sync, adds A times the transpose of B to its own
// MMA_M x n sums, once per round. An operand in registers is its first MMA_K columns, used at every
// step. A warp puts out one word: its sums, as integers, times mma_weight, added up.
typedef struct {
    int n;
    MmaLayout layout;
    MmaPlace a_place, b_place;
    const uint32_t *a, *b; // pairs of halves, in MMA_M and n rows of MMA_TILE_K halves
    int blocks, warps, rounds;
    uint32_t zero; // keeps the compiler from taking loads out of the loop
    uint32_t *out;
    uint64_t *clocks;
} MmaJob;

// For sm_90 only.
KERNEL_API cudaError_t wgmma_launch(const MmaJob *job);
// For sm_80 and later.
KERNEL_API cudaError_t mma_sync_launch(const MmaJob *job);
