// The blocks of a cluster pool their shared memory: each key is read once and added at its owner.
#include "kernels/cluster.cuh"
#include "kernels/histogram/bins.cuh"
#include "kernels/histogram/rivals/rivals.h"

template <typename Key>
static __global__ ONE_BLOCK_PER_SM void histogram_cluster(const HistogramJob job) {
    const uint32_t slice_bins = job.shape.slice_bins;
    const int slice_bits = __ffs(slice_bins) - 1;
    clear_shared(shared_bins, job.shape.shared_bytes);
    cluster_sync();
    for_each_valid_bin<Key, LOADS_IN_FLIGHT>(job, [&](uint32_t bin) {
        const uint32_t *word = &shared_bins[scrambled_place(bin & (slice_bins - 1))];
        cluster_add(cluster_address(shared_address(word), bin >> slice_bits), 1);
    });
    cluster_sync();
    merge_scrambled(job, blockIdx.x % job.shape.slices * slice_bins, slice_bins, shared_bins);
}

cudaError_t histogram_cluster_launch(const HistogramJob *job) {
    const HistogramShape &shape = job->shape;
    const cudaError_t status = histogram_clear_launch(job, nullptr, 0);
    return status != cudaSuccess ? status : with_key(*job, [&](auto key) {
        return ClusterLaunch({shape.blocks, FULL_BLOCK, shape.shared_bytes}, shape.slices)
            .start(histogram_cluster<decltype(key)>, *job);
    });
}
