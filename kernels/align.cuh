// The loop that all alignment kernels share.
#pragma once

#include "kernels/align.h"
#include "kernels/shared_ops.cuh"

// `read` gets an element number that is always the lane's, though the compiler cannot tell.
template <typename Read>
__device__ inline void time_elements(const AlignJob &job, uint32_t *words, Read read) {
    if (threadIdx.x < ALIGN_IMAGE_WORDS)
        words[threadIdx.x] = seeded_word(threadIdx.x, job.seed);
    uint32_t element = threadIdx.x % WARP;
    uint32_t sum = 0;
    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
#pragma unroll
        for (int i = 0; i < ALIGN_UNROLL; i++)
            sum += read(element += job.zero);
    }
    stop_clock(start, job.clocks);
    job.out[thread_in_grid()] = sum;
}

// Takes up `Bytes` of static shared memory. Returns 0 if they kept their values.
template <int Bytes> __device__ inline uint32_t occupy_static_bytes() {
    if constexpr (Bytes > 0) {
        __shared__ volatile unsigned char bytes[Bytes];
        if (threadIdx.x < Bytes)
            bytes[threadIdx.x] = threadIdx.x;
        __syncthreads();
        return bytes[threadIdx.x % Bytes] - threadIdx.x % Bytes;
    } else {
        return 0;
    }
}

__device__ inline void time_declared(const AlignJob &job, uint32_t *words, uint32_t damage) {
    time_elements(job, words, [=](uint32_t element) {
        const uint32_t *four = words + 4 * element;
        return four[0] + four[1] + four[2] + four[3];
    });
    job.out[thread_in_grid()] += damage;
    if (thread_in_grid() == 0)
        *job.base = shared_address(words);
}
