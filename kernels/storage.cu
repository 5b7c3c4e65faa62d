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

template <int Place, bool Random>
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
    uint32_t next =
        Random ? seeded_word(threadIdx.x, job.seed) : threadIdx.x % WARP * job.lane_step;
    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
#pragma unroll
        for (int i = 0; i < TABLE_READS; i++, next += Random ? 0 : TABLE_STEP)
            sum += look_up(Random ? random_step(&next) : next % TABLE_WORDS);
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
    constexpr size_t needed = 64 << 20;
    size_t bytes = 0;
    const cudaError_t status = cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize);
    // The limit cannot be set again once a kernel has used the heap.
    return status != cudaSuccess || bytes >= needed
               ? status
               : cudaDeviceSetLimit(cudaLimitMallocHeapSize, needed);
}

static cudaError_t bind_texture(StorageJob &job) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {job.memory, cudaCreateChannelDesc<uint32_t>(),
                           TABLE_WORDS * sizeof(uint32_t)};
    const cudaTextureDesc plain = {};
    return cudaCreateTextureObject(&job.texture, &resource, &plain, nullptr);
}

static cudaError_t map_table(StorageJob &job) {
    cudaError_t status = cudaHostAlloc(&job.mapped, sizeof constant_table, cudaHostAllocMapped);
    if (status == cudaSuccess)
        status = cudaMemcpy(job.mapped, job.memory, sizeof constant_table, cudaMemcpyDeviceToHost);
    return status != cudaSuccess ? status : cudaHostGetDevicePointer(&job.memory, job.mapped, 0);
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

cudaError_t storage_release(const StorageJob *job) {
    if (!job->texture && !job->mapped)
        return cudaSuccess;
    const cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        return status;
    return job->texture ? cudaDestroyTextureObject(job->texture) : cudaFreeHost(job->mapped);
}

using Kernel = void (*)(StorageJob);

template <int Place> static Kernel table_kernel(const StorageJob &job) {
    return job.random ? storage_table<Place, true> : storage_table<Place, false>;
}

static Kernel kernel_of(const StorageJob &job) {
    switch (job.place) {
    case ARRAY_REGISTERS:
        return storage_array<ARRAY_REGISTERS>;
    case ARRAY_LOCAL:
        return storage_array<ARRAY_LOCAL>;
    case ARRAY_SHARED:
        return storage_array<ARRAY_SHARED>;
    case ARRAY_GLOBAL:
        return storage_array<ARRAY_GLOBAL>;
    case ARRAY_HEAP:
        return storage_array<ARRAY_HEAP>;
    case TABLE_SHARED:
        return table_kernel<TABLE_SHARED>(job);
    case TABLE_CONSTANT:
        return table_kernel<TABLE_CONSTANT>(job);
    case TABLE_TEXTURE:
        return table_kernel<TABLE_TEXTURE>(job);
    case TABLE_GLOBAL:
    case TABLE_MAPPED:
        return table_kernel<TABLE_GLOBAL>(job);
    case PHASES_REUSED:
        return storage_phases<true>;
    case PHASES_SEPARATE:
        return storage_phases<false>;
    }
    return nullptr;
}

cudaError_t storage_launch(const StorageJob *job) {
    return launch(kernel_of(*job), {job->blocks, storage_threads(job)}, *job);
}

cudaError_t storage_blocks_per_sm(const StorageJob *job, int *blocks) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel_of(*job),
                                                         storage_threads(job), 0);
}
