// An out-of-place matrix transpose, with and without a shared tile.
#pragma once

#include "kernels/api.h"

typedef enum {
    TRANSPOSE_COPY,
    TRANSPOSE_NAIVE,
    TRANSPOSE_TILE,
    TRANSPOSE_PADDED,
    TRANSPOSE_SWIZZLED
} TransposeVariant;

typedef struct {
    TransposeVariant variant;
    int element_bytes;
    uint32_t rows, cols;
    uint32_t seed;
    void *in, *out;
    uint32_t *mistakes;
} TransposeJob;

KERNEL_API cudaError_t transpose_fill_launch(const TransposeJob *job);
KERNEL_API cudaError_t transpose_launch(const TransposeJob *job);
// Counts the outputs that differ from what the seed says they should be; it never reads the input.
KERNEL_API cudaError_t transpose_check_launch(const TransposeJob *job);
