// Global atomics behind a cache of rows of 32 bins, which is filled anew for each tile of keys.
//
// Each thread claims a slot for the row of one of its keys. Keys that then find their own row in
// their slot are counted there. Atomics queue at each line of the L2, and a row is a line: a common
// one nearly always wins its slot, and so costs one request per tile.
#pragma once

#include "kernels/histogram/bins.cuh"

struct RowCache {
    static constexpr uint32_t SLOTS = 256, NO_ROW = ~0u;

    alignas(16) uint32_t counts[SLOTS][WARP];
    uint32_t rows[SLOTS];

    // Neighbouring rows get neighbouring slots, and two rows that meet in one tile part in the
    // next.
    static __device__ uint32_t slot_of(uint32_t bin, uint32_t tile) {
        const uint32_t row = bin / WARP;
        return (row + (row / SLOTS * (seeded_word(tile, 0) | 1) >> 24)) % SLOTS;
    }

    // The steps follow in order. A barrier must come before each of claim, count and flush.
    __device__ void forget_rows() {
        if (threadIdx.x < SLOTS)
            rows[threadIdx.x] = NO_ROW;
    }

    template <int Threads> __device__ void clear() {
#pragma unroll
        for (uint32_t i = 0; i < sizeof counts / sizeof(uint4); i += Threads)
            reinterpret_cast<uint4 *>(counts)[i + threadIdx.x] = {};
    }

    // Returns whether it took the slot from another row.
    __device__ bool claim(uint32_t bin, uint32_t tile) {
        const uint32_t old = atomicExch(&rows[slot_of(bin, tile)], bin / WARP);
        return old != NO_ROW && old != bin / WARP;
    }

    __device__ void claim_if_free(uint32_t bin, uint32_t tile) {
        atomicCAS(&rows[slot_of(bin, tile)], NO_ROW, bin / WARP);
    }

    // Judged by the first 32 slots, so every warp gives the same answer without a barrier.
    __device__ bool is_nearly_empty() const {
        return __popc(__ballot_sync(ALL_LANES, rows[threadIdx.x % WARP] != NO_ROW)) <= 4;
    }

    __device__ bool holds(uint32_t bin, uint32_t tile) const {
        return rows[slot_of(bin, tile)] == bin / WARP;
    }

    // The counts must be clear. No bin may be past job.binning.bins.
    template <int N>
    __device__ void count(const HistogramJob &job, const uint32_t (&bins)[N], uint32_t tile) {
#pragma unroll
        for (const uint32_t bin : bins) {
            const uint32_t slot = slot_of(bin, tile);
            if (rows[slot] == bin / WARP)
                atomicAdd(&counts[slot][(bin ^ slot) % WARP], 1);
            else
                add_to_output(job, bin, 1);
        }
    }

    // Each warp takes some of the slots, and reads several before it adds the first.
    template <int Threads> __device__ void flush(const HistogramJob &job) const {
        constexpr uint32_t warps = Threads / WARP, batch = 4;
        const uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
        if (__all_sync(ALL_LANES, rows[lane * warps % SLOTS + warp] == NO_ROW))
            return;
#pragma unroll 1
        for (uint32_t first = 0; first < SLOTS; first += batch * warps) {
            uint32_t own_counts[batch], own_rows[batch];
#pragma unroll
            for (uint32_t i = 0; i < batch; i++) {
                const uint32_t slot = first + i * warps + warp;
                own_counts[i] = counts[slot][(lane ^ slot) % WARP];
                own_rows[i] = rows[slot];
            }
#pragma unroll
            for (uint32_t i = 0; i < batch; i++)
                if (own_counts[i])
                    add_to_output(job, own_rows[i] * WARP + lane, own_counts[i]);
        }
    }
};
