#include "kernels/common.cuh"
#include "kernels/dot.h"

// Integers, so that the result can be checked exactly.
static __device__ uint32_t multiply(uint1 a, uint1 b) {
    return a.x * b.x;
}

static __device__ uint32_t multiply(uint2 a, uint2 b) {
    return a.x * b.x + a.y * b.y;
}

static __device__ uint32_t multiply(uint4 a, uint4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

template <typename Element>
static __global__ __launch_bounds__(FULL_BLOCK) void dot(const DotJob job) {
    __shared__ Element tile_a[FULL_BLOCK], tile_b[FULL_BLOCK];
    const int own = threadIdx.x;
    const int mirrored = FULL_BLOCK - 1 - own;
    const int first = blockIdx.x * job.tiles * FULL_BLOCK + own;
    const Element *a = reinterpret_cast<const Element *>(job.a) + first;
    const Element *b = reinterpret_cast<const Element *>(job.b) + first;
    uint32_t total = 0;
    const long long start = start_clock();
#pragma unroll 1
    for (int tile = 0; tile < job.tiles; tile++) {
        tile_a[own] = a[tile * FULL_BLOCK];
        tile_b[own] = b[tile * FULL_BLOCK];
        __syncthreads();
        total += multiply(tile_a[mirrored], tile_b[mirrored]);
        __syncthreads();
    }
    stop_clock(start, job.clocks);
    job.out[thread_in_grid()] = total;
}

cudaError_t dot_launch(const DotJob *job) {
    const auto wide = job->width == 8 ? dot<uint2> : dot<uint4>;
    return launch(job->width == 4 ? dot<uint1> : wide, {job->blocks, FULL_BLOCK}, *job);
}
