// Where the operands of mma.h stand in shared memory and in registers. The layouts are the K-major
// ones of the PTX manual's "Shared Memory Matrix Layout".
#pragma once

#include "kernels/mma/mma.h"
#include "kernels/shared_ops.cuh"

constexpr int MMA_MAX_THREADS = MMA_MAX_WARPS * WARP;
constexpr int CHUNK_BYTES = 16;
constexpr int STEP_BYTES = 2 * MMA_K;
constexpr int ROW_BYTES = 2 * MMA_TILE_K;
constexpr int ROW_WORDS = ROW_BYTES / 4;
// The widest swizzle repeats after this many bytes, and a tile must start where it does.
constexpr int TILE_ALIGNMENT = 1024;

// The offset of a row's byte in a tile of `rows` rows.
__device__ inline uint32_t tile_offset(MmaLayout layout, int rows, int row, int byte) {
    const uint32_t in_panel = byte & (layout.panel_bytes - 1);
    const uint32_t offset = (byte - in_panel) * rows + row * layout.panel_bytes + in_panel;
    return offset ^ (offset >> 3 & layout.swizzle_mask);
}

__device__ inline void stage_tile(uint4 *tile, const uint32_t *source, MmaLayout layout, int rows) {
    constexpr int chunks = ROW_BYTES / CHUNK_BYTES;
#pragma unroll 1
    for (int i = threadIdx.x; i < rows * chunks; i += blockDim.x)
        tile[tile_offset(layout, rows, i / chunks, i % chunks * CHUNK_BYTES) / CHUNK_BYTES] =
            reinterpret_cast<const uint4 *>(source)[i];
}

// A lane's pair of halves in the 8 x 8 matrix at this row and chunk.
__device__ inline uint32_t fragment_word(const uint32_t *source, int row, int chunk) {
    const int lane = threadIdx.x % WARP;
    return source[(row + lane / 4) * ROW_WORDS + 4 * chunk + lane % 4];
}

// A lane's share of 16 rows of A.
__device__ inline uint4 a_fragment(const uint32_t *a, int row) {
    return {fragment_word(a, row, 0), fragment_word(a, row + 8, 0), fragment_word(a, row, 1),
            fragment_word(a, row + 8, 1)};
}

// A lane's share of the checksum of 16 x N sums.
template <int N> __device__ inline uint32_t weighted_sum(const float (&sums)[N / 2], int row) {
    const int lane = threadIdx.x % WARP;
    uint32_t total = 0;
#pragma unroll
    for (int i = 0; i < N / 2; i++)
        total += __float2int_rn(sums[i]) *
                 mma_weight(row + lane / 4 + i / 2 % 2 * 8, i / 4 * 8 + lane % 4 * 2 + i % 2);
    return total;
}

__device__ inline void put_checksum(uint32_t *out, uint32_t share) {
    const uint32_t checksum = warp_sum(share);
    if (threadIdx.x % WARP == 0)
        out[thread_in_grid() / WARP] = checksum;
}
