// A dot product whose operands pass through shared memory.
#pragma once

#include "kernels/api.h"

// Each block takes `tiles` consecutive tiles of FULL_BLOCK elements of `width` bytes. Thread t
// stages element t of both operands, multiplies element FULL_BLOCK - 1 - t, and puts out its total.
typedef struct {
    const uint32_t *a, *b;
    int width;
    int blocks, tiles;
    uint32_t *out;
    uint64_t *clocks;
} DotJob;

KERNEL_API cudaError_t dot_launch(const DotJob *job);
