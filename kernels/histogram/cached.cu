// For inputs too short to pay for a copy of the bins. It reads keys one by one, at any address.
#include "kernels/histogram/row_cache.cuh"

constexpr int KEYS_PER_THREAD = CACHED_TILE_KEYS / CACHED_THREADS;

template <typename Key> static __device__ Key load_key(const void *keys, uint32_t index) {
    if (reinterpret_cast<uintptr_t>(keys) % sizeof(Key) == 0)
        return static_cast<const Key *>(keys)[index];
    Key key;
    memcpy(&key, static_cast<const char *>(keys) + index * sizeof key, sizeof key);
    return key;
}

// The last tile is filled up with ignored keys, which are taken off again.
template <typename Key>
static __global__ __launch_bounds__(CACHED_THREADS) void histogram_cached(const HistogramJob job) {
    __shared__ RowCache cache;
    const uint32_t count = job.count;
#pragma unroll 1
    for (uint32_t tile = blockIdx.x; tile * CACHED_TILE_KEYS < count; tile += gridDim.x) {
        Key keys[KEYS_PER_THREAD];
        uint32_t bins[KEYS_PER_THREAD];
        const uint32_t first = tile * CACHED_TILE_KEYS + threadIdx.x;
#pragma unroll
        for (int i = 0; i < KEYS_PER_THREAD; i++)
            keys[i] = load_key<Key>(job.keys, min(first + i * CACHED_THREADS, count - 1));
        if (tile == blockIdx.x) {
            cache.forget_rows();
            clear_shared(cache.counts, sizeof cache.counts);
        }
#pragma unroll
        for (int i = 0; i < KEYS_PER_THREAD; i++)
            bins[i] = min(first + i * CACHED_THREADS < count ? bin_of(keys[i], job.binning) : ~0u,
                          job.binning.bins);
        cache.claim(pick_bin(bins), tile);
        __syncthreads();
        wait_for_earlier_kernels();
        cache.count(job, bins, tile);
        __syncthreads();
        cache.flush<CACHED_THREADS>(job);
        __syncthreads();
    }
    if (thread_in_grid() == 0)
        add_ignored(job, -static_cast<long long>(-count % CACHED_TILE_KEYS));
}

cudaError_t histogram_cached_launch(const HistogramJob *job) {
    return with_key(*job, [&](auto key) {
        return clear_and_launch(histogram_cached<decltype(key)>, *job, CACHED_THREADS);
    });
}
