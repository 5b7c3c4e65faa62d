// One kind of atomic, in shared or global memory, with a chosen number of threads per address.
#pragma once

#include "kernels/api.h"

typedef enum { SPACE_SHARED, SPACE_GLOBAL } AtomicSpace;
typedef enum { TYPE_U32, TYPE_U64, TYPE_F32, TYPE_F64, TYPE_HALF } AtomicType;
typedef enum { ATOMIC_INC, ATOMIC_ADD, ATOMIC_MAX, ATOMIC_EXCH, ATOMIC_CAS } AtomicOp;
typedef enum { RESULT_UNUSED, RESULT_USED, RESULT_CHAINED } AtomicResult;

// Half precision counts exactly only from -2,048 to 2,048.
enum { ATOMIC_UNROLL = 4, HALF_COUNT_LIMIT = 2048 };
// Probes this far apart fall in different slices of the L2.
enum { ATOMIC_PROBE_BYTES = 4096 };

// Thread t of a block works on that block's cell t / sharers, which starts as `initial`. At step s
// it adds 1; offers s + t % sharers as the maximum; exchanges in s + 1; or swaps s for s + 1.
// Each thread puts out its cell's final value.
//
// With RESULT_CHAINED a block is one warp, and each request waits for the last. It does all the
// above `probes` times, on fresh cells and with a clock for each, and puts out the values' sum.
typedef struct {
    AtomicSpace space;
    AtomicType type;
    AtomicOp op;
    AtomicResult result;
    int sharers, steps, initial, probes;
    int one, zero; // which the compiler cannot know
    int blocks, threads;
    void *cells; // 8 bytes per thread, or ATOMIC_PROBE_BYTES per probe
    uint32_t *out;
    uint64_t *clocks;
} AtomicsJob;

KERNEL_API cudaError_t atomics_launch(const AtomicsJob *job);

// Whether it is one instruction rather than a retry loop. The SASS check holds each kernel to this.
static inline bool atomic_is_native(AtomicSpace space, AtomicType type, AtomicOp op, int arch) {
    const bool integer = type == TYPE_U32 || type == TYPE_U64;
    if (type == TYPE_HALF)
        return false;
    if (op >= ATOMIC_EXCH)
        return true;
    if (space == SPACE_SHARED)
        return type == TYPE_U32;
    return integer || (op != ATOMIC_MAX && (type == TYPE_F32 || arch >= 60));
}
