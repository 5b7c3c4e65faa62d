// A one-dimensional stencil that reads global memory directly, or through a shared tile.
#pragma once

#include "kernels/api.h"

typedef enum { STAGING_NONE, STAGING_LOADS, STAGING_CP_ASYNC, STAGING_BULK } StagingMethod;

enum { STAGING_THREADS = 256, STAGING_TILE_WORDS = 4096, STAGING_MAX_REUSE = 64 };

// Output i is the sum of word (i + r) * (2r + 1) over r < reuse. The blocks share the tiles out,
// and thread t puts out the sum of the outputs with i % STAGING_THREADS == t that it met.
typedef struct {
    StagingMethod method;
    int reuse;
    int blocks, tiles;
    const uint32_t *words; // STAGING_MAX_REUSE more than the tiles hold
    uint32_t *out;
} StagingJob;

KERNEL_API cudaError_t staging_launch(const StagingJob *job);
KERNEL_API cudaError_t staging_blocks_per_sm(const StagingJob *job, int *blocks);
