// Reading one element a lane from shared arrays that are aligned in different ways.
#pragma once

#include "kernels/api.h"

enum { ALIGN_UNROLL = 8, ALIGN_IMAGE_WORDS = 256 };
// The static bytes that a declared array can sit behind.
#define ALIGN_STATIC_BYTES 0, 1, 3, 17, 129

typedef enum { RECORD_STRUCT12, RECORD_STRUCT16, RECORD_SEPARATE } RecordKind;

// All run full blocks on an array of ALIGN_IMAGE_WORDS words, word i being seeded_word(i, seed).
// A thread reads its lane's element rounds * ALIGN_UNROLL times and puts out the sum of its parts.
typedef struct {
    int offset;    // bytes before the first element
    int width;     // of an element
    int piece;     // bytes that one load takes
    int alignment; // of a declaration
    RecordKind record;
    uint32_t seed;
    uint32_t zero; // 0, which the compiler cannot know
    int blocks, rounds;
    uint32_t *out;
    uint64_t *clocks;
    uint32_t *base; // gets a declared array's address in shared memory
} AlignJob;

// Elements of `width` bytes from `offset`, each read in pieces.
KERNEL_API cudaError_t align_offset_launch(const AlignJob *job);
// Three words a lane.
KERNEL_API cudaError_t align_record_launch(const AlignJob *job);

// Four adjacent words a lane, in plain C++, from an array declared with __align__(alignment)
// behind `offset` static bytes. The compiler chooses the loads.
KERNEL_API cudaError_t align_static_launch(const AlignJob *job);
KERNEL_API cudaError_t align_dynamic4_launch(const AlignJob *job);
KERNEL_API cudaError_t align_dynamic16_launch(const AlignJob *job);
KERNEL_API cudaError_t align_dynamic128_launch(const AlignJob *job);
