// Shared by the kernels' C headers. A *_launch function only queues work on the default stream.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define KERNEL_API extern "C"
#define HOST_AND_DEVICE static inline __host__ __device__
#else
// Declared as CUDA does it, so that a spec can name a kernel's enums where there is no toolkit.
typedef enum cudaError cudaError_t;
#define KERNEL_API
#define HOST_AND_DEVICE static inline
#endif

enum { WARP = 32, FULL_BLOCK = 1024 };

// Test data that a kernel and its reference can each make without a transfer.
HOST_AND_DEVICE uint32_t seeded_word(uint32_t index, uint32_t seed) {
    uint32_t bits = (index + seed * 0x632be5abU + 1) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    return bits ^ bits >> 13;
}

// Fills device memory with seeded_word(index, seed) & mask.
KERNEL_API cudaError_t fill_launch(uint32_t *words, size_t count, uint32_t seed, uint32_t mask);
