// For more bins than the L2 holds. Clearing them and then adding to them would take them through
// memory three times, so after the sort each bucket is written once, whole. One
// with too many keys for a block is written as zeros, and left to the next kernel.
#include "kernels/histogram/segments.cuh"

static __global__ ONE_BLOCK_PER_SM void histogram_store(const HistogramJob job,
                                                        const Partition partition) {
    const uint32_t bucket = blockIdx.x, size = 1 << job.shape.bucket_bits, first = bucket * size;
    clear_shared(shared_bins, job.shape.shared_bytes);
    wait_for_earlier_kernels();
    const uint32_t vectors = partition.totals[bucket].vectors;
    const uint32_t loose = threadIdx.x < MAX_LOOSE_KEYS ? partition.loose_bins[threadIdx.x] : ~0u;
    if (vectors <= partition.most_stored)
        count_segments(job, partition, bucket, 0, vectors);
    if (loose - first < size)
        atomicAdd(&shared_bins[scrambled_place(loose - first)], 1);
    __syncthreads();
    const uint32_t bins = min(size, job.binning.bins - first);
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < bins; i += FULL_BLOCK)
        __stcs(&job.counts[first + i], shared_bins[scrambled_place(i)]);
    if (bins < size && threadIdx.x == 0)
        add_ignored(job, shared_bins[scrambled_place(bins)]);
}

cudaError_t launch_store(const HistogramJob &job, const Partition &partition) {
    const Shape shape = {static_cast<int>(partition.buckets), FULL_BLOCK, job.shape.shared_bytes};
    return launch_job(histogram_store, shape, Start::EARLY, job, partition);
}
