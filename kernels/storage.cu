#include "kernels/common.cuh"
#include "kernels/storage.h"

static __constant__ uint32_t constant_table[TABLE_WORDS];

// Only compile-time indices keep an array in registers, so `shift` (always 0) forces it into
// memory.
template <bool InMemory>
static __device__ __forceinline__ void update_array(const StorageJob &job, uint32_t *array,
                                                    int stride) {
#pragma unroll
    for (int i = 0; i < ARRAY_WORDS; i++)
        array[i * stride] = seeded_word(ARRAY_WORDS * threadIdx.x + i, job.seed);
    uint32_t shift = 0, sum = 0;
    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
        uint32_t *words = array + (InMemory ? shift += job.zero : 0);
        uint32_t held[ARRAY_WORDS];
#pragma unroll
        for (int i = 0; i < ARRAY_WORDS; i++)
            held[i] = words[i * stride];
#pragma unroll
        for (int i = 0; i < ARRAY_WORDS; i++)
            words[i * stride] = held[i] * (2 * job.seed + 3) + i;
    }
    stop_clock(start, job.clocks);
#pragma unroll
    for (int i = 0; i < ARRAY_WORDS; i++)
        sum += array[i * stride];
    job.out[thread_in_grid()] = sum;
}

// Shared and global arrays are interleaved by thread, as the hardware does with local memory.
template <int Place>
static __global__ __launch_bounds__(STORAGE_THREADS) void storage_array(const StorageJob job) {
    constexpr int block_words = ARRAY_WORDS * STORAGE_THREADS;
    if constexpr (Place == ARRAY_SHARED) {
        __shared__ uint32_t arrays[block_words];
        update_array<true>(job, arrays + threadIdx.x, STORAGE_THREADS);
    } else if constexpr (Place == ARRAY_GLOBAL) {
        update_array<true>(job, job.memory + blockIdx.x * block_words + threadIdx.x,
                           STORAGE_THREADS);
    } else if constexpr (Place == ARRAY_HEAP) {
        uint32_t *array = static_cast<uint32_t *>(malloc(ARRAY_WORDS * sizeof *array));
        // The output then stays poisoned, and the point is reported as wrong.
        if (!__syncthreads_or(array == nullptr))
            update_array<true>(job, array, 1);
        free(array);
    } else {
        uint32_t array[ARRAY_WORDS];
        update_array<Place == ARRAY_LOCAL>(job, array, 1);
    }
}

template <int Place>
static __global__ __launch_bounds__(STORAGE_THREADS) void storage_table(const StorageJob job) {
    __shared__ uint32_t shared_table[Place == TABLE_SHARED ? TABLE_WORDS : 1];
    if constexpr (Place == TABLE_SHARED)
        for (int i = threadIdx.x; i < TABLE_WORDS; i += STORAGE_THREADS)
            shared_table[i] = job.memory[i];
    const auto look_up = [&](uint32_t index) {
        if constexpr (Place == TABLE_SHARED)
            return shared_table[index];
        else if constexpr (Place == TABLE_CONSTANT)
            return constant_table[index];
        else if constexpr (Place == TABLE_TEXTURE)
            return tex1Dfetch<uint32_t>(job.texture, index);
        else
            return job.memory[index];
    };
    // Every place starts warm, as the shared copy does; the first touch shows in time_us alone.
    uint32_t touched = 0;
    for (int i = threadIdx.x; i < TABLE_WORDS; i += STORAGE_THREADS)
        touched |= look_up(i);
    uint32_t sum = __syncthreads_or(touched & job.zero);
    uint32_t next = threadIdx.x % WARP * job.lane_step;
    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
#pragma unroll
        for (int i = 0; i < TABLE_READS; i++, next += TABLE_STEP)
            sum += look_up(next % TABLE_WORDS);
    }
    stop_clock(start, job.clocks);
    job.out[thread_in_grid()] = sum;
}

static __device__ uint32_t sum_of_mirror(const uint32_t (*buffer)[PHASE_THREADS]) {
    uint32_t sum = 0;
#pragma unroll
    for (int row = 0; row < PHASE_WORDS_PER_THREAD; row++)
        sum += buffer[row][PHASE_THREADS - 1 - threadIdx.x];
    return sum;
}

// Reusing the buffer halves the shared memory, and takes one more barrier.
template <bool Reused>
static __global__ __launch_bounds__(PHASE_THREADS) void storage_phases(const StorageJob job) {
    __shared__ uint32_t buffers[Reused ? 1 : 2][PHASE_WORDS_PER_THREAD][PHASE_THREADS];
#pragma unroll
    for (int row = 0; row < PHASE_WORDS_PER_THREAD; row++)
        buffers[0][row][threadIdx.x] = __ldcg(job.memory + row * PHASE_THREADS + threadIdx.x);
    __syncthreads();
    const uint32_t sum = sum_of_mirror(buffers[0]);
    if (Reused)
        __syncthreads();
#pragma unroll
    for (int row = 0; row < PHASE_WORDS_PER_THREAD; row++)
        buffers[!Reused][row][threadIdx.x] = sum + row;
    __syncthreads();
    job.out[thread_in_grid()] = sum_of_mirror(buffers[!Reused]);
}

static cudaError_t size_heap() {
    // The limit cannot be set again once a kernel has used the heap.
    static const cudaError_t status = cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
    return status;
}

static cudaError_t bind_texture(StorageJob &job) {
    static cudaTextureObject_t last;
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {job.memory, cudaCreateChannelDesc<uint32_t>(),
                           TABLE_WORDS * sizeof(uint32_t)};
    const cudaTextureDesc plain = {};
    cudaError_t status = last ? cudaDestroyTextureObject(last) : cudaSuccess;
    last = 0;
    if (status == cudaSuccess)
        status = cudaCreateTextureObject(&last, &resource, &plain, nullptr);
    job.texture = last;
    return status;
}

static cudaError_t map_table(StorageJob &job) {
    static uint32_t *host;
    cudaError_t status =
        host ? cudaSuccess : cudaHostAlloc(&host, sizeof constant_table, cudaHostAllocMapped);
    if (status == cudaSuccess)
        status = cudaMemcpy(host, job.memory, sizeof constant_table, cudaMemcpyDeviceToHost);
    return status != cudaSuccess ? status : cudaHostGetDevicePointer(&job.memory, host, 0);
}

cudaError_t storage_prepare(StorageJob *job) {
    switch (job->place) {
    case ARRAY_HEAP:
        return size_heap();
    case TABLE_CONSTANT:
        return cudaMemcpyToSymbol(constant_table, job->memory, sizeof constant_table, 0,
                                  cudaMemcpyDeviceToDevice);
    case TABLE_TEXTURE:
        return bind_texture(*job);
    case TABLE_MAPPED:
        return map_table(*job);
    default:
        return cudaSuccess;
    }
}

static void (*const kernels[])(StorageJob) = {
    storage_array<ARRAY_REGISTERS>, storage_array<ARRAY_LOCAL>,   storage_array<ARRAY_SHARED>,
    storage_array<ARRAY_GLOBAL>,    storage_array<ARRAY_HEAP>,    storage_table<TABLE_SHARED>,
    storage_table<TABLE_CONSTANT>,  storage_table<TABLE_TEXTURE>, storage_table<TABLE_GLOBAL>,
    storage_table<TABLE_GLOBAL>,    storage_phases<true>,         storage_phases<false>};

static int threads_of(const StorageJob &job) {
    return job.place >= PHASES_REUSED ? int{PHASE_THREADS} : int{STORAGE_THREADS};
}

cudaError_t storage_launch(const StorageJob *job) {
    return launch(kernels[job->place], {job->blocks, threads_of(*job)}, *job);
}

cudaError_t storage_blocks_per_sm(const StorageJob *job, int *blocks) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernels[job->place],
                                                         threads_of(*job), 0);
}
