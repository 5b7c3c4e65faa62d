// Atomics for every type, on every architecture that can have them.
#pragma once

#include "kernels/common.cuh"

#include <cstring>
#include <cuda_fp16.h>
#include <type_traits>

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
constexpr bool HAS_HALF_ATOMICS = true;
#else
constexpr bool HAS_HALF_ATOMICS = false;
#endif

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 8, unsigned long long,
                                std::conditional_t<sizeof(T) == 4, unsigned, unsigned short>>;

template <typename To, typename From> __device__ inline To same_bits(From from) {
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <typename T> __device__ inline T swap_if(T *cell, T expected, T value) {
    return same_bits<T>(atomicCAS(reinterpret_cast<Bits<T> *>(cell), same_bits<Bits<T>>(expected),
                                  same_bits<Bits<T>>(value)));
}

// What people write where CUDA has no function: read, compute, swap, and try again.
template <typename T, typename Next> __device__ inline T retry(T *cell, Next next) {
    T seen = same_bits<T>(static_cast<Bits<T>>(*reinterpret_cast<volatile Bits<T> *>(cell)));
    T assumed;
    do {
        assumed = seen;
        seen = swap_if(cell, assumed, next(assumed));
    } while (same_bits<Bits<T>>(seen) != same_bits<Bits<T>>(assumed));
    return seen;
}

template <typename T> __device__ inline T add_atomically(T *cell, T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
    if constexpr (std::is_same_v<T, double>)
        return retry(cell, [=](T old) { return old + value; });
    else
#endif
        return atomicAdd(cell, value);
}
