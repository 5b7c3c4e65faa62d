// Single shared-memory instructions that the compiler may not merge, widen or drop.
// `asm volatile` alone is not enough: ptxas collapses repeated loads unless they are ld.volatile.
#pragma once

#include "kernels/common.cuh"

__device__ inline uint32_t shared_address(const void *pointer) {
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Tokens that a narrower access does not fill are 0.
template <int Bytes> __device__ inline uint4 shared_load(uint32_t address) {
    uint4 v = {};
    if constexpr (Bytes == 1)
        asm volatile("ld.volatile.shared.u8 %0, [%1];" : "=r"(v.x) : "r"(address) : "memory");
    else if constexpr (Bytes == 2)
        asm volatile("ld.volatile.shared.u16 %0, [%1];" : "=r"(v.x) : "r"(address) : "memory");
    else if constexpr (Bytes == 4)
        asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(v.x) : "r"(address) : "memory");
    else if constexpr (Bytes == 8)
        asm volatile("ld.volatile.shared.v2.u32 {%0, %1}, [%2];"
                     : "=r"(v.x), "=r"(v.y)
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                     : "r"(address)
                     : "memory");
    return v;
}

template <int Bytes> __device__ inline void shared_store(uint32_t address, uint4 v) {
    if constexpr (Bytes == 1)
        asm volatile("st.volatile.shared.u8 [%0], %1;" ::"r"(address), "r"(v.x) : "memory");
    else if constexpr (Bytes == 2)
        asm volatile("st.volatile.shared.u16 [%0], %1;" ::"r"(address), "r"(v.x) : "memory");
    else if constexpr (Bytes == 4)
        asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(address), "r"(v.x) : "memory");
    else if constexpr (Bytes == 8)
        asm volatile("st.volatile.shared.v2.u32 [%0], {%1, %2};" ::"r"(address), "r"(v.x), "r"(v.y)
                     : "memory");
    else
        asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(v.x),
                     "r"(v.y), "r"(v.z), "r"(v.w)
                     : "memory");
}

__device__ inline uint32_t shared_add(uint32_t address, uint32_t value) {
    uint32_t old;
    asm volatile("atom.shared.add.u32 %0, [%1], %2;"
                 : "=r"(old)
                 : "r"(address), "r"(value)
                 : "memory");
    return old;
}

// With the constant in the instruction, sm_80 and later count equal addresses in one step.
__device__ inline void shared_increment(uint32_t address) {
    asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(address) : "memory");
}

// The matrix instructions have no volatile form: give them an address that changes.
template <int Matrices> __device__ inline uint4 load_matrices([[maybe_unused]] uint32_t address) {
    uint4 v = {};
#if __CUDA_ARCH__ >= 750
    if constexpr (Matrices == 1)
        asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                     : "=r"(v.x)
                     : "r"(address)
                     : "memory");
    else if constexpr (Matrices == 2)
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                     : "=r"(v.x), "=r"(v.y)
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                     : "r"(address)
                     : "memory");
#endif
    return v;
}

template <int Matrices>
__device__ inline void store_matrices([[maybe_unused]] uint32_t address, [[maybe_unused]] uint4 v) {
#if __CUDA_ARCH__ >= 900
    if constexpr (Matrices == 1)
        asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(address), "r"(v.x)
                     : "memory");
    else if constexpr (Matrices == 2)
        asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};" ::"r"(address),
                     "r"(v.x), "r"(v.y)
                     : "memory");
    else
        asm volatile(
            "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address),
            "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w)
            : "memory");
#endif
}

__device__ inline uint32_t word_sum(uint4 v) {
    return v.x + v.y + v.z + v.w;
}
