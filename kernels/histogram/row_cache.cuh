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

    // A barrier must come between any two of the steps below.
    __device__ void forget_rows() {
        if (threadIdx.x < SLOTS)
            rows[threadIdx.x] = NO_ROW;
    }

    // Returns whether it took the slot from another row.
    __device__ bool claim(uint32_t bin, uint32_t tile) {
        const uint32_t old = atomicExch(&rows[slot_of(bin, tile)], bin / WARP);
        return old != NO_ROW && old != bin / WARP;
    }

    __device__ void claim_if_free(uint32_t bin, uint32_t tile) {
        atomicCAS(&rows[slot_of(bin, tile)], NO_ROW, bin / WARP);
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

    // Leaves the counts clear and the rows forgotten.
    template <int Threads> __device__ void flush(const HistogramJob &job) {
        constexpr int per_warp = SLOTS * WARP / Threads;
        const uint32_t lane = threadIdx.x % WARP, first = threadIdx.x / WARP * per_warp;
#pragma unroll
        for (uint32_t i = 0; i < per_warp; i++) {
            uint32_t &count = counts[first + i][(lane ^ (first + i)) % WARP];
            if (count)
                add_to_output(job, rows[first + i] * WARP + lane, count);
            count = 0;
        }
        __syncwarp();
        if (lane < per_warp)
            rows[first + lane] = NO_ROW;
    }
};

// One of a thread's bins. Threads differ in which, so that together they sample every part of a
// tile and every place in a vector. Another `from` gives another sample.
template <int N> __device__ inline uint32_t pick_bin(const uint32_t (&bins)[N], int from = 0) {
    constexpr int choices = N > 4 ? N / 4 : N, step = N / choices;
    const uint32_t choice = __umulhi(threadIdx.x * HASH_FACTOR, choices);
    uint32_t bin = bins[from];
#pragma unroll
    for (int i = 1; i < choices; i++)
        bin = choice == i ? bins[(from + i * step + i % step) % N] : bin;
    return bin;
}
