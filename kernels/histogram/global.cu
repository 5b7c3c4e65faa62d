// Atomics straight on the global bins.
#include "kernels/histogram/keys.cuh"

template <typename Key>
static __global__ TWO_BLOCKS_AN_SM void histogram_global(const HistogramJob job) {
    for_each_key<Key, 2>(job, blockIdx.x, gridDim.x,
                         [&](uint32_t key) { atomicAdd(&job.counts[key], 1); });
}

// Of the lanes that hold one key, the lowest adds for them all.
template <typename Key>
static __global__ TWO_BLOCKS_AN_SM void histogram_aggregated(const HistogramJob job) {
#if __CUDA_ARCH__ >= 700
    const unsigned lower_lanes = (1u << threadIdx.x % WARP) - 1;
    for_each_key<Key, 2>(job, blockIdx.x, gridDim.x, [&](uint32_t key) {
        const unsigned peers = __match_any_sync(__activemask(), key);
        if (!(peers & lower_lanes))
            atomicAdd(&job.counts[key], __popc(peers));
    });
#endif
}

HISTOGRAM_LAUNCHER(histogram_global_launch, histogram_global<Key>)
HISTOGRAM_LAUNCHER(histogram_aggregated_launch, histogram_aggregated<Key>)
