// More bins than a block can hold: each block owns a slice of them and ignores the other keys.
// Neighbouring blocks read the same keys at about the same time, so all but one find them in L2.
#include "kernels/histogram/keys.cuh"

template <typename Key>
static __global__ ONE_BLOCK_AN_SM void histogram_sliced(const HistogramJob job) {
    clear_shared_bins(job);
    const uint32_t first = blockIdx.x % job.slices * job.slice_bins;
    for_each_key<Key, LOADS_IN_FLIGHT>(
        job, blockIdx.x / job.slices, gridDim.x / job.slices, [&](uint32_t key) {
            // Other slices' keys all go to one spare bin, which costs less than branching around
            // them.
            atomicAdd(&shared_bins[scrambled_place(min(key - first, job.slice_bins))], 1);
        });
    __syncthreads();
    merge_bins(job, first, job.slice_bins,
               [](uint32_t bin) { return shared_bins[scrambled_place(bin)]; });
}

HISTOGRAM_LAUNCHER(histogram_sliced_launch, histogram_sliced<Key>)
