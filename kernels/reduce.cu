#include "kernels/float_atomics.cuh"
#include "kernels/reduce.h"
#include "kernels/sm_clock.cuh"

#include <cub/block/block_reduce.cuh>
#include <type_traits>

template <int Type>
using Summand = std::conditional_t<Type == REDUCE_I32, int,
                                   std::conditional_t<Type == REDUCE_F32, float, double>>;

// Each of the sums below is right in thread 0 only.

// The threads at work lie ever further apart in the array, and so meet in ever fewer banks.
template <int Threads, typename T> static __device__ T interleaved_sum(T value) {
    __shared__ T values[Threads];
    values[threadIdx.x] = value;
#pragma unroll
    for (int stride = 1; stride < Threads; stride *= 2) {
        __syncthreads();
        const unsigned index = 2 * stride * threadIdx.x;
        if (index < Threads)
            values[index] = value = values[index] + values[index + stride];
    }
    return value;
}

template <int Threads, typename T> static __device__ T sequential_sum(T value) {
    __shared__ T values[Threads];
    values[threadIdx.x] = value;
#pragma unroll
    for (int stride = Threads / 2; stride; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            values[threadIdx.x] = value += values[threadIdx.x + stride];
    }
    return value;
}

// Over the first `Lanes` lanes; the others must hold 0.
template <int Method, int Lanes, typename T> static __device__ T sum_lanes(T value) {
    if constexpr (Method == REDUCE_REDUX) {
#if __CUDA_ARCH__ >= 800
        value = __reduce_add_sync(ALL_LANES, value);
#endif
    } else {
#pragma unroll
        for (int distance = Lanes / 2; distance; distance /= 2)
            value += __shfl_down_sync(ALL_LANES, value, distance);
    }
    return value;
}

// Each warp sums its lanes, and the first warp sums the warps.
template <int Method, int Threads, typename T> static __device__ T two_level_sum(T value) {
    constexpr int warps = Threads / WARP;
    value = sum_lanes<Method, WARP>(value);
    if constexpr (warps > 1) {
        __shared__ T partial[warps];
        if (threadIdx.x % WARP == 0)
            partial[threadIdx.x / WARP] = value;
        __syncthreads();
        if (threadIdx.x < WARP)
            value = sum_lanes<Method, warps>(threadIdx.x < warps ? partial[threadIdx.x] : T{});
    }
    return value;
}

// `total` holds 0 before and after.
template <int Method, typename T> static __device__ T atomic_sum(T value, T *total) {
    if constexpr (Method == REDUCE_WARP_ATOMIC)
        value = sum_lanes<Method, WARP>(value);
    else
        // Without this, CUDA 13.0's ptxas merges a float's retry loop with the caller's loop, and
        // lanes pass the barrier while others of their warp still retry.
        __syncwarp();
    if (Method == REDUCE_ATOMIC || threadIdx.x % WARP == 0)
        add_atomically(total, value);
    __syncthreads();
    if (threadIdx.x == 0) {
        value = *total;
        *total = 0;
    }
    return value;
}

template <int Threads, typename T> static __device__ T cub_sum(T value) {
    using BlockReduce = cub::BlockReduce<T, Threads>;
    __shared__ typename BlockReduce::TempStorage storage;
    return BlockReduce(storage).Sum(value);
}

static __device__ uint32_t sum_words(int value) {
    return value;
}

static __device__ uint32_t sum_words(float value) {
    return __float_as_uint(value);
}

static __device__ uint32_t sum_words(double value) {
    return static_cast<uint32_t>(__double2hiint(value)) + __double2loint(value);
}

template <int Method, int Type, int Threads>
static __global__ __launch_bounds__(Threads) void block_sum(const ReduceJob job) {
    using T = Summand<Type>;
    [[maybe_unused]] T *total = nullptr;
    if constexpr (Method == REDUCE_ATOMIC || Method == REDUCE_WARP_ATOMIC) {
        __shared__ T cell;
        if (threadIdx.x == 0)
            cell = 0;
        // Given an address that is plainly the same in every lane, the compiler sums integers
        // within the warp first, which is another method.
        total = &cell + job.zero * threadIdx.x;
    }
    const T zero = job.zero;
    T value = reduce_value(threadIdx.x, job.seed);
    uint32_t checksum = 0;

    const long long start = start_clock();
#pragma unroll 1
    for (int step = 0; step < job.steps; step++) {
        T sum;
        if constexpr (Method == REDUCE_INTERLEAVED)
            sum = interleaved_sum<Threads>(value);
        else if constexpr (Method == REDUCE_SEQUENTIAL)
            sum = sequential_sum<Threads>(value);
        else if constexpr (Method == REDUCE_SHUFFLE || Method == REDUCE_REDUX)
            sum = two_level_sum<Method, Threads>(value);
        else if constexpr (Method == REDUCE_CUB)
            sum = cub_sum<Threads>(value);
        else
            sum = atomic_sum<Method>(value, total);
        checksum += sum_words(sum);
        value = sum * zero + (value + 1);
        __syncthreads();
    }
    stop_sm_clock(start, job.clock);
    if (threadIdx.x == 0)
        job.out[blockIdx.x] = checksum;
}

template <int Type>
static __global__ __launch_bounds__(FULL_BLOCK) void lone_shuffle(const ReduceJob job) {
    const int lane = threadIdx.x % WARP;
    const int source = lane < REDUCE_SHUFFLE_RING ? (lane + 1) % REDUCE_SHUFFLE_RING : lane;
    Summand<Type> value = reduce_value(threadIdx.x, job.seed);

    const long long start = start_clock();
#pragma unroll 1
    for (int done = 0; done < job.steps; done += REDUCE_SHUFFLE_UNROLL) {
#pragma unroll
        for (int i = 0; i < REDUCE_SHUFFLE_UNROLL; i++)
            value = __shfl_sync(ALL_LANES, value, source);
    }
    stop_sm_clock(start, job.clock);

    const uint32_t checksum = warp_sum((2 * lane + 1) * static_cast<uint32_t>(value));
    if (lane == 0)
        job.out[thread_in_grid() / WARP] = checksum;
}

using ReduceKernel = void (*)(ReduceJob);

// Block sizes are compiled in, as CUB needs them to be, so that every method is unrolled alike.
template <int Method, int Type, int Threads = FULL_BLOCK>
static ReduceKernel sized_kernel(int threads) {
    if constexpr (Threads < WARP)
        return nullptr;
    else
        return threads == Threads ? block_sum<Method, Type, Threads>
                                  : sized_kernel<Method, Type, Threads / 2>(threads);
}

template <int Type> static ReduceKernel typed_kernel(ReduceMethod method, int threads) {
    switch (method) {
    case REDUCE_INTERLEAVED:
        return sized_kernel<REDUCE_INTERLEAVED, Type>(threads);
    case REDUCE_SEQUENTIAL:
        return sized_kernel<REDUCE_SEQUENTIAL, Type>(threads);
    case REDUCE_SHUFFLE:
        return sized_kernel<REDUCE_SHUFFLE, Type>(threads);
    case REDUCE_REDUX:
        return Type == REDUCE_I32 ? sized_kernel<REDUCE_REDUX, REDUCE_I32>(threads) : nullptr;
    case REDUCE_ATOMIC:
        return block_sum<REDUCE_ATOMIC, Type, FULL_BLOCK>;
    case REDUCE_WARP_ATOMIC:
        return block_sum<REDUCE_WARP_ATOMIC, Type, FULL_BLOCK>;
    case REDUCE_CUB:
        return sized_kernel<REDUCE_CUB, Type>(threads);
    case REDUCE_LONE_SHUFFLE:
        return lone_shuffle<Type>;
    }
    return nullptr;
}

// The runtime refuses the null pointer that stands for a kernel that does not exist.
static ReduceKernel kernel_of(const ReduceJob &job) {
    return job.type == REDUCE_I32   ? typed_kernel<REDUCE_I32>(job.method, job.threads)
           : job.type == REDUCE_F32 ? typed_kernel<REDUCE_F32>(job.method, job.threads)
                                    : typed_kernel<REDUCE_F64>(job.method, job.threads);
}

cudaError_t reduce_resident_blocks(const ReduceJob *job, int *blocks) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel_of(*job), job->threads, 0);
}

cudaError_t reduce_launch(const ReduceJob *job) {
    return launch_with_sm_clock(kernel_of(*job), {job->blocks, job->threads}, *job);
}
