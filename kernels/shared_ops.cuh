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

__device__ inline uint64_t low_words(uint4 v) {
    return static_cast<uint64_t>(v.y) << 32 | v.x;
}

// These two take 4 or 8 bytes, and return the first word that was there.
template <int Bytes> __device__ inline uint32_t shared_exchange(uint32_t address, uint4 v) {
    if constexpr (Bytes == 4) {
        uint32_t old;
        asm volatile("atom.shared.exch.b32 %0, [%1], %2;"
                     : "=r"(old)
                     : "r"(address), "r"(v.x)
                     : "memory");
        return old;
    } else {
        uint64_t old;
        asm volatile("atom.shared.exch.b64 %0, [%1], %2;"
                     : "=l"(old)
                     : "r"(address), "l"(low_words(v))
                     : "memory");
        return static_cast<uint32_t>(old);
    }
}

template <int Bytes>
__device__ inline uint32_t shared_compare_and_swap(uint32_t address, uint4 expected, uint4 v) {
    if constexpr (Bytes == 4) {
        uint32_t old;
        asm volatile("atom.shared.cas.b32 %0, [%1], %2, %3;"
                     : "=r"(old)
                     : "r"(address), "r"(expected.x), "r"(v.x)
                     : "memory");
        return old;
    } else {
        uint64_t old;
        asm volatile("atom.shared.cas.b64 %0, [%1], %2, %3;"
                     : "=l"(old)
                     : "r"(address), "l"(low_words(expected)), "l"(low_words(v))
                     : "memory");
        return static_cast<uint32_t>(old);
    }
}

// cp.async.ca, or with BypassL1 cp.async.cg, which has only 16 bytes.
template <int Bytes, bool BypassL1>
__device__ inline void copy_async([[maybe_unused]] uint32_t address,
                                  [[maybe_unused]] const void *global) {
#if __CUDA_ARCH__ >= 800
    if constexpr (BypassL1)
        asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(address), "l"(global),
                     "n"(Bytes)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(global),
                     "n"(Bytes)
                     : "memory");
#endif
}

// Closes a group of the copies that this thread has started.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int Pending> __device__ inline void wait_for_groups() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

__device__ inline void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// An asm statement needs its text as a literal, so `.trans` or nothing is pasted in.
#define LOAD_MATRICES(trans)                                                                       \
    if constexpr (Matrices == 1)                                                                   \
        asm volatile("ldmatrix.sync.aligned.m8n8.x1" trans ".shared.b16 {%0}, [%1];"               \
                     : "=r"(v.x)                                                                   \
                     : "r"(address)                                                                \
                     : "memory");                                                                  \
    else if constexpr (Matrices == 2)                                                              \
        asm volatile("ldmatrix.sync.aligned.m8n8.x2" trans ".shared.b16 {%0, %1}, [%2];"           \
                     : "=r"(v.x), "=r"(v.y)                                                        \
                     : "r"(address)                                                                \
                     : "memory");                                                                  \
    else                                                                                           \
        asm volatile("ldmatrix.sync.aligned.m8n8.x4" trans ".shared.b16 {%0, %1, %2, %3}, [%4];"   \
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)                                  \
                     : "r"(address)                                                                \
                     : "memory")

#define STORE_MATRICES(trans)                                                                      \
    if constexpr (Matrices == 1)                                                                   \
        asm volatile("stmatrix.sync.aligned.m8n8.x1" trans                                         \
                     ".shared.b16 [%0], {%1};" ::"r"(address),                                     \
                     "r"(v.x)                                                                      \
                     : "memory");                                                                  \
    else if constexpr (Matrices == 2)                                                              \
        asm volatile("stmatrix.sync.aligned.m8n8.x2" trans                                         \
                     ".shared.b16 [%0], {%1, %2};" ::"r"(address),                                 \
                     "r"(v.x), "r"(v.y)                                                            \
                     : "memory");                                                                  \
    else                                                                                           \
        asm volatile("stmatrix.sync.aligned.m8n8.x4" trans                                         \
                     ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address),                         \
                     "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w)                                        \
                     : "memory")

// The matrix instructions have no volatile form: give them an address that changes.
template <int Matrices, bool Transposed = false>
__device__ inline uint4 load_matrices([[maybe_unused]] uint32_t address) {
    uint4 v = {};
#if __CUDA_ARCH__ >= 750
    if constexpr (Transposed) {
        LOAD_MATRICES(".trans");
    } else {
        LOAD_MATRICES("");
    }
#endif
    return v;
}

template <int Matrices, bool Transposed = false>
__device__ inline void store_matrices([[maybe_unused]] uint32_t address, [[maybe_unused]] uint4 v) {
#if __CUDA_ARCH__ >= 900
    if constexpr (Transposed) {
        STORE_MATRICES(".trans");
    } else {
        STORE_MATRICES("");
    }
#endif
}

__device__ inline uint32_t word_sum(uint4 v) {
    return v.x + v.y + v.z + v.w;
}
