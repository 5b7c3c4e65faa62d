// Requests to the shared memory of another block of the cluster (sm_90 on).
#pragma once

#include "kernels/api.h"

typedef enum { NEIGHBOUR_LOAD, NEIGHBOUR_STORE, NEIGHBOUR_ADD } NeighbourOp;

enum { NEIGHBOUR_UNROLL = 8 };

// Thread t works on element t of the block `distance` ranks on, rounds * NEIGHBOUR_UNROLL times.
// Word i of rank r starts as seeded_word(i, seed + r); a store writes seeded_word(i, ~seed - own
// rank), and an add adds own rank + 1. A thread puts out the sum of what it loaded and of its own
// block's element t at the end. When chained, each load or add waits for the one before.
typedef struct {
    NeighbourOp op;
    int width; // 4 or 16
    bool chained;
    int cluster_blocks, distance;
    int shared_bytes;
    uint32_t seed;
    uint32_t zero; // 0, which the compiler cannot know
    int blocks, threads, rounds;
    uint32_t *out;
    uint64_t *clocks;
} NeighbourJob;

// Lowers `blocks` to the number that can be resident at once.
KERNEL_API cudaError_t neighbour_fit(NeighbourJob *job);
KERNEL_API cudaError_t neighbour_launch(const NeighbourJob *job);
