// Reductions that give every lane of a warp the result. From sm_80 on each is one instruction.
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
