#include "kernels/alloc.h"
#include "kernels/common.cuh"

extern __shared__ __align__(16) unsigned char buffer[];

// The timed loop. A pitch of 0 means "at run time".
template <bool Chase, int Pitch>
static __device__ __forceinline__ uint32_t walk(const volatile uint32_t *array, int rows,
                                                int runtime_pitch, int rounds) {
    const int pitch = Pitch ? Pitch : runtime_pitch;
    const uint32_t lane = threadIdx.x % WARP;
    const volatile uint32_t *column = array + lane;
    uint32_t result = Chase && Pitch == WARP ? lane : 0;
    int first = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < ALLOC_UNROLL; i++)
            if constexpr (Chase && Pitch == WARP)
                result = array[result];
            else if constexpr (Chase)
                result = column[result * pitch];
            else
                result += column[(first + i % ALLOC_WINDOW) * pitch];
        first = first + ALLOC_WINDOW < rows ? first + ALLOC_WINDOW : 0;
    }
    return result;
}

template <bool Chase>
static __device__ __forceinline__ uint32_t walk_inlined(const uint32_t *array, int rows,
                                                        int rounds) {
    return walk<Chase, WARP>(array, rows, 0, rounds);
}

template <bool Chase>
static __device__ __noinline__ uint32_t walk_called(const uint32_t *array, int rows, int rounds) {
    return walk<Chase, WARP>(array, rows, 0, rounds);
}

template <int Variant, int StaticKiB> static __device__ uint32_t *declare(const AllocJob &job) {
    if constexpr (Variant == ALLOC_STATIC) {
        __shared__ uint32_t words[StaticKiB * 256];
        return words;
    } else if constexpr (Variant == ALLOC_SPLIT) {
        return reinterpret_cast<uint32_t *>(reinterpret_cast<double *>(buffer) + job.doubles);
    } else if constexpr (Variant == ALLOC_GENERIC) {
        // Once it has been through memory, the compiler no longer knows where a pointer points.
        uint32_t *volatile *slot = reinterpret_cast<uint32_t *volatile *>(buffer);
        if (threadIdx.x == 0)
            *slot = reinterpret_cast<uint32_t *>(buffer);
        __syncthreads();
        uint32_t *pointer = *slot;
        __syncthreads();
        return pointer;
    } else {
        return reinterpret_cast<uint32_t *>(buffer);
    }
}

template <int Variant, int StaticKiB, bool Chase>
static __global__ __launch_bounds__(FULL_BLOCK) void alloc(const AllocJob job) {
    if (job.rounds < 0)
        return;
    uint32_t *array = declare<Variant, StaticKiB>(job);
    double *doubles = reinterpret_cast<double *>(buffer);
    uint16_t *shorts = reinterpret_cast<uint16_t *>(array + job.rows * WARP);
    for (int i = threadIdx.x; i < job.rows * WARP; i += blockDim.x) {
        const int row = i / WARP;
        const uint32_t next_row = row + 1 < job.rows ? row + 1 : 0;
        const uint32_t next = job.pitch == WARP ? next_row * WARP + i % WARP : next_row;
        array[row * job.pitch + i % WARP] = Chase ? next : seeded_word(i, job.seed);
    }
    if constexpr (Variant == ALLOC_SPLIT && !Chase) {
        for (int i = threadIdx.x; i < job.doubles; i += FULL_BLOCK)
            doubles[i] = i;
        for (int i = threadIdx.x; i < job.shorts; i += FULL_BLOCK)
            shorts[i] = i;
    }

    const long long start = start_clock();
    uint32_t result;
    if constexpr (Variant == ALLOC_INLINED)
        result = walk_inlined<Chase>(array, job.rows, job.rounds);
    else if constexpr (Variant == ALLOC_NOINLINE)
        result = walk_called<Chase>(array, job.rows, job.rounds);
    else if constexpr (Variant == ALLOC_FIXED_PITCH)
        result = walk<Chase, ALLOC_PADDED_PITCH>(array, job.rows, 0, job.rounds);
    else if constexpr (Variant == ALLOC_RUNTIME_PITCH)
        result = walk<Chase, 0>(array, job.rows, job.pitch, job.rounds);
    else
        result = walk<Chase, WARP>(array, job.rows, 0, job.rounds);
    stop_clock(start, job.clocks);

    if constexpr (Variant == ALLOC_SPLIT && !Chase) {
        for (int i = threadIdx.x; i < job.doubles; i += FULL_BLOCK)
            result += static_cast<uint32_t>(doubles[i]);
        for (int i = threadIdx.x; i < job.shorts; i += FULL_BLOCK)
            result += shorts[i];
    }
    job.out[thread_in_grid()] = result;
}

// Calls `use` with the kernel and its dynamic bytes.
template <bool Chase, typename Use> static cudaError_t with_kernel(const AllocJob &job, Use use) {
    if (job.variant == ALLOC_STATIC)
        return with_constant<ALLOC_STATIC_KIB>(job.bytes / 1024, [&](auto kib) {
            return use(alloc<ALLOC_STATIC, CONSTANT(kib), Chase>, 0);
        });
    return with_constant<ALLOC_DYNAMIC, ALLOC_SPLIT, ALLOC_FIXED_PITCH, ALLOC_RUNTIME_PITCH,
                         ALLOC_INLINED, ALLOC_NOINLINE, ALLOC_GENERIC>(
        job.variant,
        [&](auto variant) { return use(alloc<CONSTANT(variant), 0, Chase>, job.bytes); });
}

cudaError_t alloc_bandwidth_launch(const AllocJob *job) {
    return with_kernel<false>(*job, [&](auto kernel, int dynamic_bytes) {
        return launch(kernel, {job->blocks, FULL_BLOCK, dynamic_bytes}, *job);
    });
}

cudaError_t alloc_latency_launch(const AllocJob *job) {
    return with_kernel<true>(*job, [&](auto kernel, int dynamic_bytes) {
        return launch(kernel, {1, WARP, dynamic_bytes}, *job);
    });
}

cudaError_t alloc_blocks_per_sm(const AllocJob *job, int *blocks) {
    return with_kernel<false>(*job, [&](auto kernel, int dynamic_bytes) {
        return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, 256, dynamic_bytes);
    });
}
