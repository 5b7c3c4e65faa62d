#include "kernels/histogram/keys.cuh"

template <typename Key> static __device__ uint32_t sum_of_keys(uint32_t word) {
    if constexpr (sizeof(Key) == 1)
        return __vsadu4(word, 0);
    else
        return sizeof(Key) == 2 ? (word & 0xffff) + (word >> 16) : word;
}

template <typename Key>
static __global__ TWO_BLOCKS_AN_SM void histogram_read(const HistogramJob job) {
    uint32_t sum = 0;
    const auto on_vector = [&](uint4 v) {
        sum += sum_of_keys<Key>(v.x) + sum_of_keys<Key>(v.y) + sum_of_keys<Key>(v.z) +
               sum_of_keys<Key>(v.w);
    };
    for_each_vector<Key, LOADS_IN_FLIGHT>(job, blockIdx.x, gridDim.x, on_vector,
                                          [&](uint32_t key) { sum += key; });
    sum = warp_sum(sum);
    if (threadIdx.x % WARP == 0)
        job.counts[thread_in_grid() / WARP] = sum;
}

cudaError_t histogram_read_launch(const HistogramJob *job) {
    return with_key(*job, [&](auto key) {
        return launch(histogram_read<decltype(key)>, {job->blocks, FULL_BLOCK}, *job);
    });
}
