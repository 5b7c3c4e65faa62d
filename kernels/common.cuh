// Launching, and timing from inside a kernel.
#pragma once

#include "kernels/api.h"

constexpr unsigned ALL_LANES = 0xffffffff;

struct Shape {
    int blocks, threads;
    int shared_bytes = 0;
};

template <typename Kernel> cudaError_t opt_in(Kernel kernel, int dynamic_bytes) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_bytes);
}

// Opts in to as much dynamic shared memory as the shape asks for.
template <typename... Parameters, typename... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), Shape shape, Arguments... arguments) {
    const cudaError_t status =
        shape.shared_bytes ? opt_in(kernel, shape.shared_bytes) : cudaSuccess;
    if (status != cudaSuccess)
        return status;
    kernel<<<shape.blocks, shape.threads, shape.shared_bytes>>>(arguments...);
    return cudaGetLastError();
}

// Turns a run-time value into a template argument: calls `use` with the Constant that equals it.
template <int N> struct Constant { static constexpr int value = N; };

template <int... Values, typename Use> cudaError_t with_constant(int value, Use use) {
    cudaError_t status = cudaErrorInvalidValue;
    (void)((value == Values && (status = use(Constant<Values>{}), true)) || ...);
    return status;
}

#define CONSTANT(name) decltype(name)::value

// The barriers make the interval cover the whole block's work, and none of the launch.
__device__ inline long long start_clock() {
    __syncthreads();
    return clock64();
}

__device__ inline void stop_clock(long long start, uint64_t *clocks) {
    __syncthreads();
    const long long cycles = clock64() - start;
    if (threadIdx.x == 0)
        clocks[blockIdx.x] = cycles;
}

__device__ inline unsigned thread_in_grid() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline uint32_t warp_sum(uint32_t value) {
    for (int distance = WARP / 2; distance; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}
