// atomicAdd for every type, on every architecture that can have it.
#pragma once

#include "kernels/common.cuh"

#include <cuda_fp16.h>
#include <type_traits>

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
constexpr bool HAS_HALF_ATOMICS = true;
#else
constexpr bool HAS_HALF_ATOMICS = false;
#endif

template <typename T> __device__ inline T add_atomically(T *cell, T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
    if constexpr (std::is_same_v<T, double>) {
        auto *bits = reinterpret_cast<unsigned long long *>(cell);
        unsigned long long seen = *bits, assumed;
        do {
            assumed = seen;
            seen = atomicCAS(bits, assumed,
                             __double_as_longlong(__longlong_as_double(assumed) + value));
        } while (seen != assumed);
        return __longlong_as_double(seen);
    } else
#endif
        return atomicAdd(cell, value);
}
