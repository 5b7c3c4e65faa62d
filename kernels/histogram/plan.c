#include "kernels/histogram/plan.h"

#include <math.h>

enum { WARP = 32, FULL_BLOCK = 1024, VECTOR_BYTES = 16, WORD_BYTES = 4 };
enum { MAX_CHOSEN_SLICES = 12, MAX_SLICES = 128 };
enum { SMALL_SLICE_BINS = 1 << 14, MAX_SMALL_SLICES = 4 };

enum {
    // From here on, storing whole buckets beats clearing the counts and adding to them, unless the
    // input is so long that counting tiles at once saves more.
    MIN_STORED_BINS = 1 << 22,
    // The lists of more buckets would take the scratch past 600 MiB, so they get half the keys.
    MAX_BUCKETS_OF_WHOLE_SORT = 700,
    // At least what the kernel that counts buckets needs beside its bins.
    BUCKETS_STATIC_BYTES = 256,
    // Up to here a call takes about as long to queue as to run, so a second launch would show.
    MAX_KEYS_IN_ONE_LAUNCH = 1 << 18,
    // So it does up to this size, if each block has all the bins.
    ONE_COPY_LAUNCH_BYTES = 16 << 20,
    // A few blocks would take longer to clear many counts than another launch takes.
    MAX_CLEARED_PER_BLOCK = 1 << 14,
};

static size_t divide_up(size_t value, size_t unit) {
    return (value + unit - 1) / unit;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

void histogram_cap_shared(HistogramDevice *device, size_t cap) {
    // A GPU that has nothing to opt in to may give that limit as 0.
    if (device->shared_per_block < SMEMHIST_MIN_SHARED_BYTES)
        device->shared_per_block = SMEMHIST_MIN_SHARED_BYTES;
    device->shared_cap = (int)smaller(cap ? cap : SIZE_MAX, (size_t)device->shared_per_block);
}

static void start_shape(HistogramJob *job, const HistogramDevice *device) {
    job->shape =
        (HistogramShape){.device = *device, .slices = 1, .keys_per_launch = MAX_KEYS_PER_LAUNCH};
}

// Scrambling moves a word within its row of 32.
static size_t row_bytes(size_t words) {
    return divide_up(words, WARP) * WARP * WORD_BYTES;
}

// How many full blocks get at least one load per thread.
static size_t blocks_fed(const HistogramJob *job) {
    const size_t bytes = smaller(job->count, MAX_KEYS_PER_LAUNCH) * key_bytes(job->binning.type);
    return bytes ? divide_up(bytes, (size_t)VECTOR_BYTES * FULL_BLOCK) : 1;
}

// Every block clears and merges its own bins, so a small input gets no more than it can feed.
static bool finish_shape(HistogramJob *job, size_t shared_bytes, int blocks,
                         const HistogramDevice *device) {
    HistogramShape *shape = &job->shape;
    const int readers = blocks > shape->slices ? blocks / shape->slices : 1;
    shape->blocks = shape->slices * (int)smaller(blocks_fed(job), (size_t)readers);
    shape->shared_bytes = (int)smaller(shared_bytes, INT32_MAX);
    return shape->shared_bytes <= device->shared_cap;
}

bool histogram_shape_copies(int copies, HistogramJob *job, const HistogramDevice *device) {
    const bool of_bytes = key_bytes(job->binning.type) == 1;
    const size_t bins = of_bytes ? UINT8_MAX + 1 : job->binning.bins;
    const size_t bytes = row_bytes((size_t)copies * bins);
    const bool two_fit =
        device->threads_per_sm >= 2 * FULL_BLOCK &&
        2 * (bytes + (size_t)device->shared_reserved) <= (size_t)device->shared_per_sm;
    // A second block hides the latency of bytes' many atomics, but doubles the merge.
    const bool two_pay = (!copies || of_bytes) &&
                         blocks_fed(job) >= (size_t)device->sms * (16 + (copies ? bins / 16 : 0));
    start_shape(job, device);
    return finish_shape(job, bytes, device->sms * (two_fit && two_pay ? 2 : 1), device);
}

// Roughly the cycles of an SM. More slices read the keys more often, but merge fewer bins.
static double sliced_cost(size_t slices, const HistogramJob *job, const HistogramDevice *device) {
    const double keys = (double)smaller(job->count, MAX_KEYS_PER_LAUNCH) / device->sms;
    const double from_memory = 0.078 * (double)key_bytes(job->binning.type) + 0.02 * (double)slices;
    const double from_l2 = (job->binning.needs_binner ? 0.2 : 0.115) * (double)slices;
    const double to_start = slices > 1 ? 1200 : 0;
    return to_start + keys * fmax(from_memory, from_l2) + 0.4 * job->binning.bins / (double)slices;
}

// Past a few small slices, skewed keys lose as much as even ones gain: they have little to merge.
static bool another_slice_pays(size_t slices, const HistogramJob *job,
                               const HistogramDevice *device) {
    const bool are_small = job->binning.bins <= slices * SMALL_SLICE_BINS;
    return slices < (are_small ? MAX_SMALL_SLICES : MAX_CHOSEN_SLICES) &&
           sliced_cost(slices + 1, job, device) < sliced_cost(slices, job, device);
}

// A slice is whole rows of 32 words, and one more row holds the spare bins.
static bool shape_slices(uint32_t counters_per_word, HistogramJob *job,
                         const HistogramDevice *device) {
    const size_t row_bins = (size_t)counters_per_word * WARP;
    const size_t rows = divide_up(job->binning.bins, row_bins);
    size_t slices = divide_up(rows, (size_t)device->shared_cap / row_bytes(WARP) - 1);
    while (counters_per_word == 1 && another_slice_pays(slices, job, device))
        slices++;
    const size_t slice_rows = divide_up(rows, slices);
    start_shape(job, device);
    job->shape.slices = (int)slices;
    job->shape.per_slice = (uint32_t)divide_up(1 << 20, slices);
    job->shape.counters_per_word = counters_per_word;
    job->shape.slice_bins = (uint32_t)(slice_rows * row_bins);
    return finish_shape(job, row_bytes((slice_rows + 1) * WARP), device->sms, device) &&
           slices <= MAX_SLICES;
}

static size_t bucket_count(const HistogramJob *job, int bits) {
    return (job->binning.bins >> bits) + 1;
}

// Few buckets make long segments, but a short input cannot pay for merging large ones.
static size_t most_buckets(const HistogramJob *job, int bits) {
    return job->count >> bits < 512 ? 65 : 33;
}

static bool shape_partition(HistogramJob *job, const HistogramDevice *device) {
    HistogramShape *shape = &job->shape;
    int bits = 10;
    while (bits < 15 && bucket_count(job, bits) > most_buckets(job, bits) &&
           row_bytes((2U << bits) + WARP) + BUCKETS_STATIC_BYTES <= (size_t)device->shared_cap)
        bits++;
    const size_t buckets = bucket_count(job, bits);
    const size_t keys_per_launch =
        buckets > MAX_BUCKETS_OF_WHOLE_SORT ? MAX_KEYS_PER_SORT / 2 : MAX_KEYS_PER_SORT;
    const size_t tiles = divide_up(smaller(job->count, keys_per_launch), TILE_KEYS);
    start_shape(job, device);
    // With as many blocks for each bucket, even keys have neighbouring buckets read together.
    const int whole = device->sms - device->sms % (int)divide_up(job->binning.bins, 1U << bits);
    shape->blocks = whole * 16 >= device->sms * 15 ? whole : device->sms;
    shape->bucket_bits = bits;
    shape->shared_bytes = (int)row_bytes((1U << bits) + WARP);
    shape->keys_per_launch = keys_per_launch;
    // A block stores up to twice an even bucket's vectors, or a few keys for each of its bins.
    if (job->binning.bins >= MIN_STORED_BINS && job->count <= 2 * (size_t)job->binning.bins)
        shape->most_stored = (uint32_t)(2 * (tiles + (job->count / buckets + (1U << bits)) *
                                                         sizeof(uint16_t) / VECTOR_BYTES));
    shape->scratch_bytes = SCRATCH_ALIGNMENT + sizeof(PartitionHeader) +
                           tiles * (TILE_KEYS * sizeof(uint16_t) + buckets * sizeof(Segment));
    return buckets <= SORT_CURSORS;
}

static bool shape_cached(HistogramJob *job, const HistogramDevice *device) {
    const int resident = device->sms * (device->threads_per_sm / CACHED_THREADS);
    const int half_an_sm = device->shared_per_sm / 2;
    start_shape(job, device);
    job->shape.blocks = (int)smaller(divide_up(job->count, CACHED_TILE_KEYS), (size_t)resident);
    // Two blocks that could each have had an SM now and then share one, and take a sixth longer.
    const bool spread = job->shape.blocks <= device->sms && half_an_sm <= device->shared_cap &&
                        half_an_sm > ROW_CACHE_BYTES;
    job->shape.shared_bytes = spread ? half_an_sm : ROW_CACHE_BYTES;
    return true;
}

static bool shape_kernel(HistogramKernel kernel, HistogramJob *job, const HistogramDevice *device) {
    switch (kernel) {
    case KERNEL_LANE:
        return histogram_shape_copies(WARP, job, device);
    case KERNEL_SCRAMBLED:
        return histogram_shape_copies(1, job, device);
    case KERNEL_SLICED:
        return shape_slices(1, job, device);
    case KERNEL_PACKED16:
        return shape_slices(2, job, device);
    case KERNEL_PACKED10:
        return shape_slices(3, job, device);
    case KERNEL_PACKED8:
        return shape_slices(4, job, device);
    case KERNEL_PARTITION:
    case KERNEL_SAMPLED:
        return shape_partition(job, device);
    case KERNEL_CACHED:
        return shape_cached(job, device);
    }
    return false;
}

// The blocks clear the outputs and wait for each other, so each must have an SM.
static void plan_one_launch(HistogramJob *job, const HistogramDevice *device) {
    HistogramShape *shape = &job->shape;
    const bool is_cached = shape->kernel == KERNEL_CACHED;
    const bool can_clear = is_cached || shape->kernel == KERNEL_LANE ||
                           shape->kernel == KERNEL_SCRAMBLED || shape->kernel == KERNEL_SLICED;
    // Blocks of `cached` that have no keys cost little, and help to clear.
    const int clearing =
        (int)smaller(job->binning.all_counts / (2 * FULL_BLOCK), (size_t)device->sms);
    const int blocks = is_cached && clearing > shape->blocks ? clearing : shape->blocks;
    const bool is_short = job->count <= MAX_KEYS_IN_ONE_LAUNCH ||
                          (!is_cached && shape->slices == 1 &&
                           job->count <= ONE_COPY_LAUNCH_BYTES / key_bytes(job->binning.type));
    shape->one_launch = can_clear && is_short && blocks <= device->sms &&
                        job->binning.all_counts <= (size_t)blocks * MAX_CLEARED_PER_BLOCK;
    if (shape->one_launch)
        shape->blocks = blocks;
}

bool histogram_has_kernel(HistogramKernel kernel, const Binning *binning) {
    if (!binning->needs_binner || kernel == KERNEL_CACHED)
        return true;
    return key_bytes(binning->type) == 1 ? kernel == KERNEL_LANE
                                         : kernel == KERNEL_SLICED || kernel == KERNEL_PARTITION;
}

bool histogram_shape(HistogramKernel kernel, HistogramJob *job, const HistogramDevice *device) {
    const bool fits = shape_kernel(kernel, job, device);
    job->shape.kernel = kernel;
    plan_one_launch(job, device);
    return fits && histogram_has_kernel(kernel, &job->binning);
}

int histogram_passes(const HistogramJob *job) {
    if (job->shape.kernel != KERNEL_SAMPLED)
        return job->shape.bucket_bits ? 2 : job->shape.slices;
    const HistogramChoices choices = histogram_choices(job);
    const HistogramKernel kernels[] = {choices.for_equal_keys, choices.for_common_row,
                                       choices.otherwise};
    int most = 2;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        HistogramJob trial = *job;
        if (histogram_shape(kernels[i], &trial, &job->shape.device) && trial.shape.slices > most)
            most = trial.shape.slices;
    }
    return most;
}
