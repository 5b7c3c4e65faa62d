// One warp request, given as 32 offsets, repeated until its cost shows.
#pragma once

#include "kernels/api.h"

typedef enum {
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_ADD,
    ACCESS_INC,
    ACCESS_LDMATRIX,
    ACCESS_STMATRIX,
} AccessKind;

enum { ACCESS_UNROLL = 32, ACCESS_CHAIN = 1024, ACCESS_CHAIN_FILL = 0x01010101 };

typedef struct {
    AccessKind kind;
    int size;              // bytes a lane, or the number of matrices
    int32_t offsets[WARP]; // bytes; negative for a lane that takes no part
    int words;             // of shared memory
    uint32_t seed;
    uint32_t zero; // 0, which the compiler cannot know
    int blocks, rounds;
    uint32_t *out;
    uint64_t *clocks;
} AccessJob;

// Full blocks; each warp makes rounds * ACCESS_UNROLL independent requests. Word i starts as
// seeded_word(i, seed); stores write its complement, and an add adds seed + lane. Thread t puts out
// the sum of all it loaded, plus (2i + 1) times each final word i = t, t + 1024, ...
KERNEL_API cudaError_t access_throughput_launch(const AccessJob *job);

// One warp; ACCESS_CHAIN requests, each waiting for the one before. Every word starts as
// ACCESS_CHAIN_FILL. An active lane puts out its offset after loads, the word at its offset after
// atomics, and after stores the value that it last read back, which it first stored as 2.
// For ACCESS_INC every lane must be active.
KERNEL_API cudaError_t access_latency_launch(const AccessJob *job);
