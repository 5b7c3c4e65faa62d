// The textbook layouts: one plain copy per block, or per warp.
#include "kernels/histogram/copies.cuh"
#include "kernels/histogram/rivals/rivals.h"

struct WarpCopies {
    static constexpr int copies = FULL_BLOCK / WARP;
    static __device__ uint32_t own_copy() {
        return threadIdx.x / WARP;
    }
    static __device__ uint32_t place(uint32_t bin, uint32_t copy, uint32_t bins) {
        return copy * bins + bin;
    }
};

HISTOGRAM_LAUNCHER(histogram_block_launch, histogram_copies<Key, BlockCopy>)
HISTOGRAM_LAUNCHER(histogram_warp_launch, histogram_copies<Key, WarpCopies>)
