// Bins in shared memory: placing, clearing and merging them, and launching a kernel that has them.
#pragma once

#include "kernels/histogram/keys.cuh"
#include "kernels/histogram/launch.h"
#include "kernels/histogram/warp.cuh"

#include <cooperative_groups.h>

// Two full blocks per SM, on the architectures that have room for them.
#if __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100)
#define TWO_BLOCKS_PER_SM_IF(wanted) __launch_bounds__(FULL_BLOCK, (wanted) ? 2 : 1)
#else
#define TWO_BLOCKS_PER_SM_IF(wanted) __launch_bounds__(FULL_BLOCK, 1)
#endif
#define TWO_BLOCKS_PER_SM TWO_BLOCKS_PER_SM_IF(true)
#define ONE_BLOCK_PER_SM __launch_bounds__(FULL_BLOCK, 1)

// 2^32 over the golden ratio.
constexpr uint32_t HASH_FACTOR = 0x9e3779b1;

extern __shared__ __align__(16) uint32_t shared_bins[];

// Five bits to XOR with the banks of a row of 32 words. Any linear function of the row sends some
// stride to one bank; with the square, strided keys conflict no more than random ones.
__device__ inline uint32_t row_hash(uint32_t row) {
    return row * row * HASH_FACTOR >> 27;
}

__device__ inline uint32_t scrambled_place(uint32_t word) {
    return word ^ row_hash(word / WARP);
}

// From sm_90 on, a kernel may start while the one before it in the job is still running. It must
// call this before it touches any global memory but the keys.
__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Whether a sample of the keys chose another kernel.
__device__ inline bool passed_over(const HistogramJob &job) {
    if (job.choice)
        wait_for_earlier_kernels();
    return job.choice && *job.choice != job.shape.kernel;
}

// A block's bins, and its number among the blocks that have the same ones.
struct Slice {
    uint32_t reader, readers, first, bins;

    __device__ explicit Slice(const HistogramJob &job)
        : reader(blockIdx.x * job.shape.per_slice >> 20),
          readers(gridDim.x * job.shape.per_slice >> 20),
          first(min((blockIdx.x - reader * job.shape.slices) * job.shape.slice_bins,
                    job.binning.bins)),
          bins(min(job.shape.slice_bins, job.binning.bins - first)) {
    }
};

// Skipped keys go to a spare bin in the 32 past the last, which costs less than a branch. Before
// sm_80 lanes take turns at one address, so there each has its own.
__device__ inline uint32_t spare_bin(uint32_t bins) {
#if __CUDA_ARCH__ >= 800
    return bins;
#else
    return bins + threadIdx.x % WARP;
#endif
}

// `bytes` is a multiple of 16.
__device__ inline void clear_shared(void *start, uint32_t bytes) {
    for (uint32_t i = threadIdx.x; i < bytes / 16; i += blockDim.x)
        static_cast<uint4 *>(start)[i] = {};
    __syncthreads();
}

// By the whole grid.
__device__ inline void clear_global(uint32_t *words, uint32_t count) {
#pragma unroll 1
    for (uint32_t i = thread_in_grid(); i < count; i += gridDim.x * blockDim.x)
        words[i] = 0;
}

// By the whole grid, unless an earlier launch has done it.
__device__ inline void clear_outputs(const HistogramJob &job) {
    if (job.accumulate)
        return;
    clear_global(job.counts, job.binning.all_counts);
    if (thread_in_grid() == 0 && job.ignored)
        *job.ignored = 0;
}

// By the whole grid, in a kernel that may be a job's only one.
__device__ inline void clear_outputs_if_alone(const HistogramJob &job) {
    if (job.shape.one_launch) {
        clear_outputs(job);
        cooperative_groups::this_grid().sync();
    }
}

__device__ inline void add_ignored(const HistogramJob &job, long long keys) {
    if (job.ignored && keys)
        atomicAdd(reinterpret_cast<unsigned long long *>(job.ignored), keys);
}

// By one thread, once all keys have been seen.
__device__ inline void judge_guess(const HistogramJob &job, bool any_ignored,
                                   bool last_bin_is_used) {
    if (job.verdict)
        *job.verdict = any_ignored        ? GUESS_TOO_FEW
                       : last_bin_is_used ? GUESS_RIGHT
                                          : GUESS_TOO_MANY;
}

// For all of a warp's lanes together.
__device__ inline void add_ignored_by_warp(const HistogramJob &job, uint32_t keys) {
    const uint32_t total = warp_add(keys);
    if (threadIdx.x % WARP == 0)
        add_ignored(job, total);
}

// Over the whole grid, with a branch for the ignored keys.
template <typename Key, int Loads, typename OnBin>
__device__ inline void for_each_valid_bin(const HistogramJob &job, OnBin on_bin) {
    uint32_t ignored = 0;
    const auto prepare = [] { wait_for_earlier_kernels(); };
    for_each_bin<Key, Loads>(job, blockIdx.x, gridDim.x, prepare, [&](uint32_t bin) {
        if (bin < job.binning.bins)
            on_bin(bin);
        else
            ignored++;
    });
    add_ignored_by_warp(job, ignored);
}

// Bins past the last stand for the ignored keys.
__device__ inline void add_to_output(const HistogramJob &job, uint32_t bin, int amount) {
    if (bin < job.binning.bins)
        atomicAdd(&job.counts[bin], amount);
    else
        add_ignored(job, amount);
}

// Adds the `bins` bins from `first` on to the output; the last may be the ignored keys'. They lie
// in whole rows of places: count_at(p) belongs to bin_at(p), and bin_at is its own inverse. A short
// input waits for this loop, so empty places cost little more than their reads.
template <typename CountAt, typename BinAt>
__device__ inline void merge_bins(const HistogramJob &job, uint32_t first, uint32_t bins,
                                  CountAt count_at, BinAt bin_at) {
    constexpr uint32_t rows = 4, batch = rows * WARP;
    const uint32_t valid = min(bins, job.binning.bins - first), batched = valid / batch * batch;
#pragma unroll 1
    for (uint32_t from = threadIdx.x / WARP * batch + threadIdx.x % WARP; from < batched;
         from += rows * blockDim.x) {
        uint32_t counts[rows], any = 0;
#pragma unroll
        for (uint32_t i = 0; i < rows; i++)
            any |= counts[i] = count_at(from + i * WARP);
        if (!any)
            continue;
#pragma unroll
        for (uint32_t i = 0; i < rows; i++)
            if (counts[i])
                atomicAdd(&job.counts[first + bin_at(from + i * WARP)], counts[i]);
    }
    if (const uint32_t bin = batched + threadIdx.x; bin < valid)
        if (const uint32_t count = count_at(bin_at(bin)))
            atomicAdd(&job.counts[first + bin], count);
    if (valid < bins && threadIdx.x == 0)
        add_ignored(job, count_at(bin_at(valid)));
}

__device__ inline void merge_scrambled(const HistogramJob &job, uint32_t first, uint32_t bins,
                                       const uint32_t *words) {
    merge_bins(
        job, first, bins, [=](uint32_t place) { return words[place]; }, scrambled_place);
}

// A job's first kernel must wait for all of the caller's earlier work.
enum class Start { AFTER_EARLIER_WORK, EARLY };

template <typename... Parameters>
cudaError_t launch_job(void (*kernel)(HistogramJob, Parameters...), Shape shape, Start start,
                       const HistogramJob &job, Parameters... arguments) {
    cudaFuncAttributes compiled = {};
    int driver = 0;
    // The GPU is idle until a job's first kernel is queued, and that one mostly needs neither.
    cudaError_t status = start == Start::EARLY || shape.shared_bytes
                             ? cudaFuncGetAttributes(&compiled, kernel)
                             : cudaSuccess;
    if (status == cudaSuccess && start == Start::EARLY)
        status = cudaDriverGetVersion(&driver);
    // The limit is always the device's own, as another thread may be launching the same kernel.
    if (status == cudaSuccess && shape.shared_bytes)
        status = opt_in(kernel, job.shape.device.shared_per_block - compiled.sharedSizeBytes);
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {};
    config.gridDim = shape.blocks;
    config.blockDim = shape.threads;
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = job.stream;
    config.attrs = &early;
    // Graphs can capture an early start from CUDA 12.3 on.
    config.numAttrs = start == Start::EARLY && compiled.ptxVersion >= 90 && driver >= 12030;
    return status != cudaSuccess ? status : cudaLaunchKernelEx(&config, kernel, job, arguments...);
}

// A cooperative launch, of a kernel with at most `static_bytes` of static shared memory. The GPU is
// idle until it is queued, so this asks nothing of the runtime that it can do without.
template <typename... Parameters>
cudaError_t launch_together(void (*kernel)(HistogramJob, Parameters...), Shape shape,
                            int static_bytes, const HistogramJob &job, Parameters... arguments) {
    const cudaError_t status =
        shape.shared_bytes + static_bytes > SMEMHIST_MIN_SHARED_BYTES
            ? opt_in(kernel, job.shape.device.shared_per_block - static_bytes)
            : cudaSuccess;
    void *addresses[] = {const_cast<HistogramJob *>(&job), &arguments...};
    return status != cudaSuccess
               ? status
               : cudaLaunchCooperativeKernel(kernel, shape.blocks, shape.threads, addresses,
                                             shape.shared_bytes, job.stream);
}

template <typename... Parameters>
cudaError_t clear_and_launch(void (*kernel)(HistogramJob, Parameters...), const HistogramJob &job,
                             Parameters... arguments) {
    const Shape shape = {job.shape.blocks, FULL_BLOCK, job.shape.shared_bytes};
    if (job.shape.one_launch)
        return launch_together(kernel, shape, 0, job, arguments...);
    const cudaError_t status = histogram_clear_launch(&job, nullptr, 0);
    return status != cudaSuccess ? status
                                 : launch_job(kernel, shape, Start::EARLY, job, arguments...);
}

// Defines `name`, which launches the instance of a kernel for the job's keys.
#define HISTOGRAM_LAUNCHER(name, ...)                                                              \
    cudaError_t name(const HistogramJob *job) {                                                    \
        return with_key(*job, [&](auto key) {                                                      \
            using Key = decltype(key);                                                             \
            return clear_and_launch(__VA_ARGS__, *job);                                            \
        });                                                                                        \
    }
