// Reductions that give every lane of a warp the result, and a block's scan. From sm_80 on each
// reduction is one instruction.
#pragma once

#include "kernels/common.cuh"

#if __CUDA_ARCH__ >= 800
#define WARP_REDUCTION(name, intrinsic, combined)                                                  \
    __device__ inline uint32_t name(uint32_t own) {                                                \
        return intrinsic(ALL_LANES, own);                                                          \
    }
#else
#define WARP_REDUCTION(name, intrinsic, combined)                                                  \
    __device__ inline uint32_t name(uint32_t own) {                                                \
        for (int distance = WARP / 2; distance; distance /= 2) {                                   \
            const uint32_t other = __shfl_xor_sync(ALL_LANES, own, distance);                      \
            own = combined;                                                                        \
        }                                                                                          \
        return own;                                                                                \
    }
#endif

WARP_REDUCTION(warp_add, __reduce_add_sync, own + other)
WARP_REDUCTION(warp_or, __reduce_or_sync, own | other)
WARP_REDUCTION(warp_min, __reduce_min_sync, min(own, other))
WARP_REDUCTION(warp_max, __reduce_max_sync, max(own, other))

__device__ inline uint32_t warp_inclusive_scan(uint32_t value) {
    for (int distance = 1; distance < WARP; distance *= 2) {
        const uint32_t lower = __shfl_up_sync(ALL_LANES, value, distance);
        value += threadIdx.x % WARP >= distance ? lower : 0;
    }
    return value;
}

// The sum over the threads before this one. By the whole block, with a shared word for each warp.
__device__ inline uint32_t sum_before(uint32_t own, uint32_t *sums) {
    const uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    const uint32_t within_warp = warp_inclusive_scan(own);
    if (lane == WARP - 1)
        sums[warp] = within_warp;
    __syncthreads();
    return warp_add(lane < warp ? sums[lane] : 0) + within_warp - own;
}
