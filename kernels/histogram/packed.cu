// Counters of 16 or 8 bits, so that a block holds two or four times the bins; sliced beyond that.
//
// A counter that overflows carries into its neighbour. The add returns the old word, so the thread
// that caused a carry knows it, and corrects both global bins. The result is exact in any order.
#include "kernels/histogram/keys.cuh"
#include "kernels/shared_ops.cuh"

// The funnel shifts here take their count modulo 32, which saves masking the bin.
template <int Bits> static __device__ uint32_t field(uint32_t word, uint32_t bin) {
    return __funnelshift_r(word, word, bin * Bits) & ((1u << Bits) - 1);
}

// Rare, so it is kept out of the counting loop. A carry into a full neighbour overflows that too.
template <int Bits>
static __device__ __noinline__ void book_overflow(uint32_t *counts, uint32_t bins, uint32_t key,
                                                  uint32_t old) {
    __builtin_assume(__isGlobal(counts));
    atomicAdd(&counts[key], 1u << Bits);
    while (++key % (32 / Bits) != 0 && key < bins) {
        const bool full = field<Bits>(~old, key) == 0;
        atomicAdd(&counts[key], (full << Bits) - 1);
        if (!full)
            break;
    }
}

template <int Bits> struct PackedSlice {
    static constexpr uint32_t full = (1u << Bits) - 1;

    const HistogramJob &job;
    uint32_t first;
    // The shuffle keeps the base in a register; ptxas would otherwise work it out for every key.
    uint32_t base = __shfl_sync(ALL_LANES, shared_address(shared_bins), 0);
    uint32_t spare = base + job.shared_bytes - 4 * WARP + threadIdx.x % WARP * 4;

    static __device__ uint32_t place(uint32_t bin) {
        return scrambled_place(bin / (32 / Bits));
    }

    static __device__ uint32_t in_field(uint32_t amount, uint32_t key) {
        return __funnelshift_l(0, amount, key * Bits);
    }

    // Returns the old word, or 0 for a key of another slice. `amount` is at most `full`.
    __device__ uint32_t add(uint32_t key, uint32_t amount) const {
        const uint32_t bin = key - first;
        const bool own = bin < job.slice_bins;
        // Adding 0 to a spare word beats a branch, unless overflows are common, as with 8 bits.
        if constexpr (Bits == 16)
            return shared_add(own ? base + 4 * place(bin) : spare, own ? in_field(amount, key) : 0);
        else
            return own ? shared_add(base + 4 * place(bin), in_field(amount, key)) : 0;
    }

    static __device__ bool was_full(uint32_t old, uint32_t key) {
        return (~old & in_field(full, key)) == 0;
    }

    __device__ void add_run(uint32_t key, uint32_t length) const {
        if (length <= full) {
            const uint32_t old = length ? add(key, length) : 0;
            if (field<Bits>(old, key) + length > full)
                book_overflow<Bits>(job.counts, job.bins, key, old);
        } else if (key - first < job.slice_bins) {
            atomicAdd(&job.counts[key], length);
        }
    }

    // Four adds are in flight before the first answer is needed.
    template <typename Key> __device__ void add_four(uint4 vector, int from) const {
        uint32_t keys[4], old[4];
        bool overflowed = false;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            keys[i] = key_of<Key>(vector, from + i);
            old[i] = add(keys[i], 1);
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            overflowed |= was_full(old[i], keys[i]);
        if (__builtin_expect(overflowed, false)) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                if (was_full(old[i], keys[i]))
                    book_overflow<Bits>(job.counts, job.bins, keys[i], old[i]);
        }
    }
};

template <typename Key> static __device__ bool holds_one_key(uint4 vector) {
    constexpr uint32_t ones = ~0u / static_cast<Key>(~0u);
    const uint32_t repeated = key_of<Key>(vector, 0) * ones;
    return ((vector.x ^ repeated) | (vector.y ^ repeated) | (vector.z ^ repeated) |
            (vector.w ^ repeated)) == 0;
}

template <typename Key, int Bits>
static __global__ ONE_BLOCK_AN_SM void histogram_packed(const HistogramJob job) {
    clear_shared_bins(job);
    const PackedSlice<Bits> slice = {job, blockIdx.x % job.slices * job.slice_bins};
    // Adds of a run-time value take turns at one address, so a run of one key stays in a register.
    uint32_t run_key = 0, run_length = 0;
    const auto on_vector = [&](uint4 vector) {
        if (holds_one_key<Key>(vector)) {
            if (key_of<Key>(vector, 0) != run_key) {
                slice.add_run(run_key, run_length);
                run_key = key_of<Key>(vector, 0);
                run_length = 0;
            }
            run_length += KEYS_A_VECTOR<Key>;
            return;
        }
#pragma unroll
        for (int from = 0; from < KEYS_A_VECTOR<Key>; from += 4)
            slice.template add_four<Key>(vector, from);
    };
    for_each_vector<Key, sizeof(Key) == 4 ? LOADS_IN_FLIGHT : 2>(
        job, blockIdx.x / job.slices, gridDim.x / job.slices, on_vector,
        [&](uint32_t key) { slice.add_run(key, 1); });
    if (__all_sync(ALL_LANES, run_key == __shfl_sync(ALL_LANES, run_key, 0))) {
        const uint32_t total = warp_sum(run_length);
        run_length = threadIdx.x % WARP == 0 ? total : 0;
    }
    slice.add_run(run_key, run_length);
    __syncthreads();
    merge_bins(job, slice.first, job.slice_bins,
               [&](uint32_t bin) { return field<Bits>(shared_bins[slice.place(bin)], bin); });
}

HISTOGRAM_LAUNCHER(histogram_packed16_launch, histogram_packed<Key, 16>)
HISTOGRAM_LAUNCHER(histogram_packed8_launch, histogram_packed<Key, 8>)
