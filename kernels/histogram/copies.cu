// Whole copies of the bins in shared memory: one a block, a warp or a lane.
// Each counts with the constant 1, so equal keys in a warp cost no more than one (sm_80 on).
#include "kernels/histogram/keys.cuh"

struct BlockCopy {
    static constexpr int copies = 1;
    static __device__ uint32_t own_copy() {
        return 0;
    }
    static __device__ uint32_t place(uint32_t bin, uint32_t, uint32_t) {
        return bin;
    }
};

struct ScrambledCopy : BlockCopy {
    static __device__ uint32_t place(uint32_t bin, uint32_t, uint32_t) {
        return scrambled_place(bin);
    }
};

struct WarpCopies {
    static constexpr int copies = FULL_BLOCK / WARP;
    static __device__ uint32_t own_copy() {
        return threadIdx.x / WARP;
    }
    static __device__ uint32_t place(uint32_t bin, uint32_t copy, uint32_t bins) {
        return copy * bins + bin;
    }
};

// Interleaved, so that a lane never leaves its bank: no keys can make a conflict.
struct LaneCopies {
    static constexpr int copies = WARP;
    static __device__ uint32_t own_copy() {
        return threadIdx.x % WARP;
    }
    static __device__ uint32_t place(uint32_t bin, uint32_t copy, uint32_t) {
        return bin * WARP + copy;
    }
};

template <typename Key, typename Layout>
static __global__ TWO_BLOCKS_AN_SM void histogram_copies(const HistogramJob job) {
    clear_shared_bins(job);
    const uint32_t own = Layout::own_copy();
    for_each_key<Key, LOADS_IN_FLIGHT>(job, blockIdx.x, gridDim.x, [&](uint32_t key) {
        atomicAdd(&shared_bins[Layout::place(key, own, job.bins)], 1);
    });
    __syncthreads();
    merge_bins(job, 0, job.bins, [&](uint32_t bin) {
        // Starting at its own copy keeps each lane in a different bank here too.
        uint32_t count = 0;
#pragma unroll 8
        for (uint32_t i = 0; i < Layout::copies; i++)
            count += shared_bins[Layout::place(bin, (own + i) % Layout::copies, job.bins)];
        return count;
    });
}

HISTOGRAM_LAUNCHER(histogram_block_launch, histogram_copies<Key, BlockCopy>)
HISTOGRAM_LAUNCHER(histogram_scrambled_launch, histogram_copies<Key, ScrambledCopy>)
HISTOGRAM_LAUNCHER(histogram_warp_launch, histogram_copies<Key, WarpCopies>)
HISTOGRAM_LAUNCHER(histogram_lane_launch, histogram_copies<Key, LaneCopies>)
