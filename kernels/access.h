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
    ACCESS_LDMATRIX_TRANS,
    ACCESS_STMATRIX_TRANS,
    ACCESS_EXCH,
    ACCESS_CAS,
    ACCESS_COPY_CA,
    ACCESS_COPY_CG,
} AccessKind;

enum { ACCESS_UNROLL = 32, ACCESS_CHAIN = 1024, ACCESS_CHAIN_FILL = 0x01010101 };
// Its bytes are all alike, so that lanes agree however they overlap or are transposed.
enum { ACCESS_CHAIN_VALUE = 0x02020202 };

// A copy's lanes read consecutive bytes from the start of a row. cp.async.ca keeps to the first
// row, which stays in the L1; with cp.async.cg each warp goes round rows of its own.
enum { ACCESS_SOURCE_ROW_BYTES = 16 * WARP, ACCESS_SOURCE_ROWS_PER_WARP = 8 };
// The GPU drops a cp.async.cg whose destination is still being filled by an earlier one. So each
// warp shifts the offsets to slots of its own, and waits for its copies before it uses them again.
enum { ACCESS_SLOTS_PER_WARP = 4, ACCESS_MAX_SLOTS = FULL_BLOCK / WARP * ACCESS_SLOTS_PER_WARP };

// The requests in one round of the throughput kernel. The compiler starts a loop of cp.async with
// three loads that never run but are counted as wavefronts, so that loop is long.
HOST_AND_DEVICE int access_round_requests(AccessKind kind) {
    return kind == ACCESS_COPY_CA ? 512 : ACCESS_UNROLL;
}

typedef struct {
    AccessKind kind;
    int size;              // bytes per lane, or the number of matrices
    int32_t offsets[WARP]; // bytes; negative for a lane that takes no part
    int words;             // of shared memory
    uint32_t seed;
    uint32_t zero; // 0, which the compiler cannot know
    int blocks, rounds;
    int warps;                       // that make requests
    int32_t slots[ACCESS_MAX_SLOTS]; // bytes; for cp.async.cg
    const char *source;              // of a copy; the rows are all alike
    uint32_t *out;
    uint64_t *clocks;
} AccessJob;

// Full blocks; each warp makes `rounds` rounds of independent requests. Word i starts as
// seeded_word(i, seed); stores and exchanges write its complement, and an add adds seed + lane.
// Thread t puts out the sum of all it loaded, plus (2i + 1) times each final word i = t, t +
// 1024...
KERNEL_API cudaError_t access_throughput_launch(const AccessJob *job);

// One warp; rounds * ACCESS_UNROLL requests, each waiting for the one before. Every word starts as
// ACCESS_CHAIN_FILL; adds add 1, and stores and exchanges write ACCESS_CHAIN_VALUE. An active lane
// puts out its offset after loads, what it last read back after stores, and otherwise the word at
// its offset. For ACCESS_INC every lane must be active.
KERNEL_API cudaError_t access_latency_launch(const AccessJob *job);
