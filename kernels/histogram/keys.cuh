// How every strategy reads its keys, so that they differ only in how they count.
#pragma once

#include "kernels/common.cuh"
#include "kernels/histogram/histogram.h"

// Two full blocks an SM, on the architectures that have room for them.
#if __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100)
#define TWO_BLOCKS_AN_SM __launch_bounds__(FULL_BLOCK, 2)
#else
#define TWO_BLOCKS_AN_SM __launch_bounds__(FULL_BLOCK, 1)
#endif
#define ONE_BLOCK_AN_SM __launch_bounds__(FULL_BLOCK, 1)

// 16-byte loads a thread. Eight measured no faster.
constexpr int LOADS_IN_FLIGHT = 4;

extern __shared__ __align__(16) uint32_t shared_bins[];

template <typename Key> constexpr int KEYS_A_VECTOR = sizeof(uint4) / sizeof(Key);

// Volatile, so that a load is not moved down to its first use.
__device__ inline uint4 load_vector(const uint4 *vector) {
    uint4 v;
    asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "l"(vector));
    return v;
}

template <typename Key> __device__ inline uint32_t key_of(uint4 vector, int place) {
    constexpr int per_word = sizeof(uint32_t) / sizeof(Key);
    const uint32_t words[] = {vector.x, vector.y, vector.z, vector.w};
    return static_cast<Key>(words[place / per_word] >> 8 * sizeof(Key) * (place % per_word));
}

// The input is dealt out among `readers` blocks, of which this is number `reader`. Each thread
// keeps `Loads` 16-byte loads in flight. The few keys past the last whole vector go to `on_key`.
template <typename Key, int Loads, typename OnVector, typename OnKey>
__device__ inline void for_each_vector(const HistogramJob &job, uint32_t reader, uint32_t readers,
                                       OnVector on_vector, OnKey on_key) {
    const uint4 *vectors = static_cast<const uint4 *>(job.keys);
    const uint32_t count = job.count / KEYS_A_VECTOR<Key>;
    const uint32_t thread = reader * FULL_BLOCK + threadIdx.x;
    const uint32_t stride = readers * FULL_BLOCK;
    uint32_t next = thread;
#pragma unroll 1
    for (; next + (Loads - 1) * stride < count; next += Loads * stride) {
        uint4 batch[Loads];
#pragma unroll
        for (int i = 0; i < Loads; i++)
            batch[i] = load_vector(vectors + next + i * stride);
#pragma unroll
        for (int i = 0; i < Loads; i++)
            on_vector(batch[i]);
    }
    // A small input is mostly this rest, so it too loads ahead.
    uint4 ahead = next < count ? load_vector(vectors + next) : uint4{};
#pragma unroll 1
    for (; next < count; next += stride) {
        const uint4 vector = ahead;
        if (next + stride < count)
            ahead = load_vector(vectors + next + stride);
        on_vector(vector);
    }
    if (thread < job.count % KEYS_A_VECTOR<Key>)
        on_key(static_cast<const Key *>(job.keys)[count * KEYS_A_VECTOR<Key> + thread]);
}

template <typename Key, int Loads, typename OnKey>
__device__ inline void for_each_key(const HistogramJob &job, uint32_t reader, uint32_t readers,
                                    OnKey on_key) {
    const auto on_vector = [&](uint4 vector) {
#pragma unroll
        for (int place = 0; place < KEYS_A_VECTOR<Key>; place++)
            on_key(key_of<Key>(vector, place));
    };
    for_each_vector<Key, Loads>(job, reader, readers, on_vector, on_key);
}

// `shared_bytes` is a multiple of 16.
__device__ inline void clear_shared_bins(const HistogramJob &job) {
    for (int i = threadIdx.x; i < job.shared_bytes / 16; i += FULL_BLOCK)
        reinterpret_cast<uint4 *>(shared_bins)[i] = {};
    __syncthreads();
}

// Adds count_of(i) to global bin first + i, for the `bins` bins from `first` that exist.
template <typename CountOf>
__device__ inline void merge_bins(const HistogramJob &job, uint32_t first, uint32_t bins,
                                  CountOf count_of) {
    const uint32_t existing = first < job.bins ? min(bins, job.bins - first) : 0;
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < existing; i += FULL_BLOCK)
        if (const uint32_t count = count_of(i))
            atomicAdd(&job.counts[first + i], count);
}

// Calls `use` with a value of the key's type.
template <typename Use> cudaError_t with_key(const HistogramJob &job, Use use) {
    if (job.key_bytes == 1)
        return use(uint8_t{});
    return job.key_bytes == 2 ? use(uint16_t{}) : use(uint32_t{});
}

inline cudaError_t clear_counts(const HistogramJob &job) {
    return cudaMemsetAsync(job.counts, 0, job.bins * sizeof(uint32_t));
}

inline cudaError_t clear_and_launch(void (*kernel)(HistogramJob), const HistogramJob &job) {
    const cudaError_t status = clear_counts(job);
    return status != cudaSuccess ? status
                                 : launch(kernel, {job.blocks, FULL_BLOCK, job.shared_bytes}, job);
}

// Defines `name`, which launches the instance of `kernel` for the job's keys.
#define HISTOGRAM_LAUNCHER(name, ...)                                                              \
    cudaError_t name(const HistogramJob *job) {                                                    \
        return with_key(*job, [&](auto key) {                                                      \
            using Key = decltype(key);                                                             \
            return clear_and_launch(__VA_ARGS__, *job);                                            \
        });                                                                                        \
    }
