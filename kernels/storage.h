// The same work on data that lives in different places.
#pragma once

#include "kernels/api.h"

typedef enum {
    ARRAY_REGISTERS,
    ARRAY_LOCAL,
    ARRAY_SHARED,
    ARRAY_GLOBAL,
    ARRAY_HEAP,
    TABLE_SHARED,
    TABLE_CONSTANT,
    TABLE_TEXTURE,
    TABLE_GLOBAL,
    TABLE_MAPPED,
    PHASES_REUSED,
    PHASES_SEPARATE,
} StoragePlace;

enum {
    STORAGE_THREADS = 512,
    ARRAY_WORDS = 16,
    TABLE_WORDS = 1024,
    TABLE_READS = 16,
    TABLE_STEP = 37
};
enum {
    PHASE_THREADS = 128,
    PHASE_WORDS_PER_THREAD = 32,
    PHASE_WORDS = PHASE_THREADS * PHASE_WORDS_PER_THREAD
};

// Arrays: word i of thread t starts as seeded_word(ARRAY_WORDS * t + i, seed), and each round turns
// it into word * (2 * seed + 3) + i. A thread puts out the sum of its words.
//
// Tables: word i is seeded_word(i, seed). Read n of lane l takes word n * TABLE_STEP + l *
// lane_step, or with `random` the word that the thread's random_step() picks. A thread puts out the
// sum of its rounds * TABLE_READS reads.
//
// Phases: a block stages PHASE_WORDS words from `memory` and each thread sums its mirror's; it then
// stages those sums plus the row's number, and each thread puts out the sum of its mirror's.
typedef struct {
    StoragePlace place;
    int lane_step;
    bool random;
    uint32_t seed;
    uint32_t zero; // 0, which the compiler cannot know
    int blocks, rounds;
    uint32_t *memory; // the arrays, table or words, where they are in global or mapped memory
    unsigned long long texture; // a cudaTextureObject_t
    uint32_t *mapped;           // the host's address of a mapped table
    uint32_t *out;
    uint64_t *clocks;
} StorageJob;

static inline int storage_threads(const StorageJob *job) {
    return job->place >= PHASES_REUSED ? (int)PHASE_THREADS : (int)STORAGE_THREADS;
}

// Advances a generator, which starts as seeded_word(thread, seed), and gives a word of the table.
// One multiply and add leaves the loop bound by its reads; only the top bits are random enough.
HOST_AND_DEVICE uint32_t random_step(uint32_t *state) {
    *state = *state * 1664525U + 1013904223U;
    return *state / (UINT32_MAX / TABLE_WORDS + 1);
}

// Sizes the heap, or puts the table from `memory` where the job will read it.
KERNEL_API cudaError_t storage_prepare(StorageJob *job);
// Frees what storage_prepare took, however far it came.
KERNEL_API cudaError_t storage_release(const StorageJob *job);
KERNEL_API cudaError_t storage_launch(const StorageJob *job);
KERNEL_API cudaError_t storage_blocks_per_sm(const StorageJob *job, int *blocks);
