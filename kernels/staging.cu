#include "kernels/staging.h"
#include "kernels/tensor_copy.cuh"

constexpr int STAGED_WORDS = STAGING_TILE_WORDS + STAGING_MAX_REUSE;
constexpr int STAGED_VECTORS = STAGED_WORDS / 4;
constexpr int VECTORS_PER_THREAD = (STAGED_VECTORS + STAGING_THREADS - 1) / STAGING_THREADS;

static __device__ __forceinline__ uint32_t stencil(const uint32_t *tile, int reuse) {
    uint32_t total = 0;
#pragma unroll 1
    for (int r = 0; r < reuse; r++) {
        uint32_t sum = 0;
#pragma unroll
        for (int i = 0; i < STAGING_TILE_WORDS; i += STAGING_THREADS)
            sum += tile[i + threadIdx.x + r];
        total += sum * (2 * r + 1);
    }
    return total;
}

static __device__ void fill_with_loads(uint4 *tile, const uint4 *source) {
    uint4 held[VECTORS_PER_THREAD] = {};
#pragma unroll
    for (int i = 0; i < VECTORS_PER_THREAD; i++)
        if (const int at = threadIdx.x + i * STAGING_THREADS; at < STAGED_VECTORS)
            held[i] = source[at];
#pragma unroll
    for (int i = 0; i < VECTORS_PER_THREAD; i++)
        if (const int at = threadIdx.x + i * STAGING_THREADS; at < STAGED_VECTORS)
            tile[at] = held[i];
    __syncthreads();
}

static __device__ void fill_with_cp_async(uint4 *tile, const uint4 *source) {
#pragma unroll
    for (int i = 0; i < VECTORS_PER_THREAD; i++)
        if (const int at = threadIdx.x + i * STAGING_THREADS; at < STAGED_VECTORS)
            copy_async<16, true>(shared_address(tile + at), source + at);
    wait_for_copies();
    __syncthreads();
}

// One thread asks the copy engine for the whole tile; all wait on the barrier that it completes.
static __device__ void fill_in_bulk([[maybe_unused]] uint4 *tile,
                                    [[maybe_unused]] const uint4 *source,
                                    [[maybe_unused]] int turn) {
#if __CUDA_ARCH__ >= 900
    __shared__ uint64_t arrival;
    const uint32_t barrier = shared_address(&arrival);
    if (turn == 0) {
        if (threadIdx.x == 0)
            barrier_create(barrier);
        __syncthreads();
    }
    if (threadIdx.x == 0) {
        barrier_expect(barrier, 4 * STAGED_WORDS);
        asm volatile("cp.async.bulk" TENSOR_COPY_SPACE
                     ".global.mbarrier::complete_tx::bytes [%1], [%2], %3, [%0];" ::"r"(barrier),
                     "r"(shared_address(tile)), "l"(source), "n"(4 * STAGED_WORDS)
                     : "memory");
    }
    barrier_wait(barrier, turn % 2);
#endif
}

// One buffer per block: the SM's other blocks hide the wait for it.
template <int Method>
static __global__ __launch_bounds__(STAGING_THREADS) void staging(const StagingJob job) {
    uint32_t total = 0;
#pragma unroll 1
    for (int number = blockIdx.x, turn = 0; number < job.tiles; number += gridDim.x, turn++) {
        const uint32_t *words = job.words + number * STAGING_TILE_WORDS;
        if constexpr (Method == STAGING_NONE) {
            total += stencil(words, job.reuse);
        } else {
            __shared__ __align__(128) uint4 tile[STAGED_VECTORS];
            const uint4 *source = reinterpret_cast<const uint4 *>(words);
            if constexpr (Method == STAGING_LOADS)
                fill_with_loads(tile, source);
            else if constexpr (Method == STAGING_CP_ASYNC)
                fill_with_cp_async(tile, source);
            else
                fill_in_bulk(tile, source, turn);
            total += stencil(reinterpret_cast<const uint32_t *>(tile), job.reuse);
            __syncthreads();
        }
    }
    job.out[thread_in_grid()] = total;
}

static void (*const kernels[])(StagingJob) = {staging<STAGING_NONE>, staging<STAGING_LOADS>,
                                              staging<STAGING_CP_ASYNC>, staging<STAGING_BULK>};

cudaError_t staging_launch(const StagingJob *job) {
    return launch(kernels[job->method], {job->blocks, STAGING_THREADS}, *job);
}

cudaError_t staging_blocks_per_sm(const StagingJob *job, int *blocks) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernels[job->method],
                                                         STAGING_THREADS, 0);
}
