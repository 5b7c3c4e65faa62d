// The blocks of a cluster pool their shared memory: each key is read once and added at its owner.
#include "kernels/cluster.cuh"
#include "kernels/histogram/keys.cuh"

template <typename Key>
static __global__ ONE_BLOCK_AN_SM void histogram_cluster(const HistogramJob job) {
    clear_shared_bins(job);
    cluster_sync();
    const int slice_bits = __ffs(job.slice_bins) - 1;
    for_each_key<Key, LOADS_IN_FLIGHT>(job, blockIdx.x, gridDim.x, [&](uint32_t key) {
        const uint32_t *bin = &shared_bins[scrambled_place(key & (job.slice_bins - 1))];
        cluster_add(cluster_address(shared_address(bin), key >> slice_bits), 1);
    });
    cluster_sync();
    merge_bins(job, blockIdx.x % job.slices * job.slice_bins, job.slice_bins,
               [](uint32_t bin) { return shared_bins[scrambled_place(bin)]; });
}

cudaError_t histogram_cluster_launch(const HistogramJob *job) {
    const cudaError_t status = clear_counts(*job);
    return status != cudaSuccess ? status : with_key(*job, [&](auto key) {
        return ClusterLaunch({job->blocks, FULL_BLOCK, job->shared_bytes}, job->slices)
            .start(histogram_cluster<decltype(key)>, *job);
    });
}
