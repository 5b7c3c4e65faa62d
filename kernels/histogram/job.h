// What the planner tells a kernel, and the sizes that both must agree on. It needs no CUDA.
#pragma once

#include "kernels/histogram/guess.h"
#include "kernels/histogram/key_types.h"

typedef enum {
    KERNEL_LANE,
    KERNEL_SCRAMBLED,
    KERNEL_SLICED,
    KERNEL_PACKED16,
    KERNEL_PACKED10,
    KERNEL_PACKED8,
    KERNEL_PARTITION,
    KERNEL_CACHED,
    KERNEL_SAMPLED,
} HistogramKernel;

// The kernels among which a sample of the keys chooses.
typedef struct {
    HistogramKernel for_few_rows, for_equal_keys, for_common_row, otherwise;
} HistogramChoices;

typedef struct {
    int sms, threads_per_sm;
    int shared_per_sm, shared_per_block, shared_reserved; // per block is with opt-in
    int shared_cap;                                       // the most that a plan may use per block
} HistogramDevice;

// What decides a key's bin. With edges, a kernel reads `lower` and `upper` from them.
typedef struct {
    double lower, upper;
    const double *edges;
    uint32_t bins;
    uint32_t closed;
} BinBounds;

// A key's position is its distance from the lower bound in bins, in fixed point. Added to
// POSITION_ZERO, it fills a double's significand.
enum { POSITION_BITS = 20, WHOLE_BIN = 1 << POSITION_BITS };
#define POSITION_ZERO 0x1p32

// How to find the position, and when it is too near an edge to be trusted.
typedef struct {
    double scale, zero;
    double exact_from; // no key of at least this size is in doubt; NaN if any may be
    uint32_t doubt;    // a fraction below this is in doubt
} BinEstimator;

typedef struct {
    smemhist_type type;
    uint32_t bins;             // that a key can reach
    float lower, upper;        // these two, scale and estimate_exact_from serve the tuned floats
    double scale;              // bins / (upper - lower), rounded up
    uint32_t all_counts;       // the length of `counts`, which may be more than `bins`
    float estimate_exact_from; // a float of at least this size needs only estimate_bin
    BinBounds bounds;
    BinEstimator estimator;
    uint32_t key_bytes;
    bool integers;
    bool has_bounds; // or else each key is its own bin
    // Kernels are tuned for keys that are their own bins, and for floats in an open range between
    // two floats. All other keys go through a Binner.
    bool needs_binner;
} Binning;

typedef struct {
    HistogramKernel kernel;
    HistogramDevice device;
    int blocks, shared_bytes;
    int slices;         // that the bins are cut into; each is one pass over the keys
    uint32_t per_slice; // 2^20 / slices, rounded up, as a division would delay the first loads
    uint32_t slice_bins, counters_per_word;
    int bucket_bits; // a partition's bucket has 2^bucket_bits bins
    // Unless this is 0, the counts are not cleared, and buckets up to this many vectors are stored.
    uint32_t most_stored;
    bool one_launch; // the kernel clears the outputs itself
    size_t keys_per_launch;
    size_t scratch_bytes;
} HistogramShape;

typedef struct {
    Binning binning;
    HistogramShape shape;
    const void *keys;
    size_t count; // a kernel gets at most shape.keys_per_launch
    uint32_t *counts;
    uint64_t *ignored; // may be NULL
    void *scratch;
    struct CUstream_st *stream;
    HistogramKernel *choice; // if set, a kernel runs only if it finds itself there
    // It is written only once in a call, and may be NULL.
    volatile GuessVerdict *verdict;
    bool accumulate; // an earlier launch has cleared the outputs
} HistogramJob;

enum {
    // Sizes and counts within a launch then fit a signed 32-bit word.
    MAX_KEYS_PER_LAUNCH = 1 << 30,
    SCRATCH_ALIGNMENT = 256,

    TILE_KEYS = 1 << 14,
    // Keys before the first aligned vector, and after the last whole warp of vectors.
    MAX_LOOSE_KEYS = 640,

    CACHED_THREADS = 1024,
    CACHED_TILE_KEYS = 2 * CACHED_THREADS,
    ROW_CACHE_BYTES = 33 << 10,

    SORT_THREADS = 512,
    SORT_CURSORS = 3 * SORT_THREADS,
    // This bounds the scratch.
    MAX_KEYS_PER_SORT = 1 << 28,
};

// One 64-bit atomic adds to both, and so finds a segment its place in the bucket's list.
typedef struct __attribute__((aligned(8))) {
    uint32_t vectors, segments;
} BucketTotal;

// A bucket's keys within one sorted tile. The vectors at either end may hold other buckets' too.
typedef struct __attribute__((aligned(8))) {
    uint32_t vectors_before; // in the bucket's list
    uint32_t first_key : 29; // among the low bits of all tiles
    uint32_t keys_after : 3; // in its last vector
} Segment;

// A partition's scratch starts with this.
typedef struct __attribute__((aligned(SCRATCH_ALIGNMENT))) {
    BucketTotal totals[SORT_CURSORS];
    uint32_t loose_bins[MAX_LOOSE_KEYS];
    HistogramKernel choice;
} PartitionHeader;

static inline PartitionHeader *partition_header(const HistogramJob *job) {
    return (PartitionHeader *)((char *)job->scratch + -(uintptr_t)job->scratch % SCRATCH_ALIGNMENT);
}
