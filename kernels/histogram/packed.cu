// Counters of 16 or 8 bits, so that a block holds two or four times the bins; sliced beyond that.
//
// A counter that overflows carries into its neighbour. The add returns the old word, so the thread
// that caused a carry knows it, and corrects both global bins. The result is exact in any order.
#include "kernels/histogram/bins.cuh"
#include "kernels/shared_ops.cuh"

// A row of 32 words holds consecutive bins, with neighbouring bins in different words.
template <int Bits> struct Packing {
    static constexpr uint32_t full = (1u << Bits) - 1, row_bins = WARP * 32 / Bits;

    // Each row is rotated by row_hash.
    static __device__ uint32_t word_of(uint32_t bin) {
        const uint32_t row = bin / row_bins;
        return __funnelshift_l((bin << 27) + row * row * HASH_FACTOR, row, 5);
    }

    static __device__ uint32_t shift_of(uint32_t bin) {
        return bin / (WARP / Bits) & (32 - Bits);
    }

    static __device__ uint32_t one_in(uint32_t bin) {
        return Bits == 16 ? (bin & WARP ? 1u << 16 : 1) : 1u << shift_of(bin);
    }

    static __device__ uint32_t field(uint32_t word, uint32_t bin) {
        return word >> shift_of(bin) & full;
    }
};

// Rare, so it is kept out of the counting loop. A carry into a full neighbour overflows that too.
// Returns all that it added.
template <int Bits>
static __device__ __noinline__ uint32_t book_overflow(uint32_t *counts, uint32_t bins, uint32_t bin,
                                                      uint32_t old) {
    __builtin_assume(__isGlobal(counts));
    uint32_t added = 0;
#pragma unroll 1
    for (uint32_t amount = 1u << Bits; bin < bins;) {
        atomicAdd(&counts[bin], amount);
        added += amount;
        bin += WARP;
        if (amount == ~0u || Packing<Bits>::shift_of(bin) == 0)
            break;
        amount = ((Packing<Bits>::field(~old, bin) == 0) << Bits) - 1;
    }
    return added;
}

// Its bins are numbered from the slice's first, so those of other slices are `bins` or more.
template <int Bits> struct PackedSlice {
    using Layout = Packing<Bits>;

    uint32_t *counts;
    uint32_t bins, spare_word;
    // The shuffle keeps the base in a register; ptxas would otherwise work it out for every key.
    uint32_t base = __shfl_sync(ALL_LANES, shared_address(shared_bins), 0);
    uint32_t counted = 0; // in the global bins

    // Returns the old word, which means nothing for a bin of another slice.
    __device__ uint32_t add(uint32_t bin, uint32_t amount) const {
        // Adding to a spare word beats a branch, unless that overflows often, as with 8 bits.
        if constexpr (Bits == 16)
            return shared_add(base + 4 * (bin < bins ? Layout::word_of(bin) : spare_word), amount);
        else
            return bin < bins ? shared_add(base + 4 * Layout::word_of(bin), amount) : 0;
    }

    __device__ void add_run(uint32_t bin, uint32_t length) {
        if (bin >= bins || !length)
            return;
        if (length > Layout::full) {
            atomicAdd(&counts[bin], length);
            counted += length;
            return;
        }
        const uint32_t old =
            shared_add(base + 4 * Layout::word_of(bin), length * Layout::one_in(bin));
        if (Layout::field(old, bin) + length > Layout::full)
            counted += book_overflow<Bits>(counts, bins, bin, old);
    }

    // All the adds are in flight before the first answer is needed.
    template <int N> __device__ void add_group(const uint32_t (&group)[N]) {
        uint32_t old[N];
        bool was_full[N], overflowed = false;
#pragma unroll
        for (int i = 0; i < N; i++)
            old[i] = add(group[i], Layout::one_in(group[i]));
#pragma unroll
        for (int i = 0; i < N; i++)
            overflowed |= was_full[i] = (~old[i] & Layout::one_in(group[i]) * Layout::full) == 0;
        if (__builtin_expect(overflowed, false)) {
#pragma unroll
            for (int i = 0; i < N; i++)
                if (was_full[i])
                    counted += book_overflow<Bits>(counts, bins, group[i], old[i]);
        }
    }
};

// The ignored keys are those that no block counted. It overwrites the shared bins.
static __device__ void report_counted(const HistogramJob &job, uint32_t counted) {
    counted = warp_sum(counted);
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        shared_bins[threadIdx.x / WARP] = counted;
    __syncthreads();
    counted = warp_sum(shared_bins[threadIdx.x % WARP]);
    if (threadIdx.x == 0)
        add_ignored(job, static_cast<long long>(blockIdx.x ? 0 : job.count) - counted);
}

template <typename Key, int Bits>
static __global__ ONE_BLOCK_PER_SM void histogram_packed(const HistogramJob job) {
    constexpr int group_keys = KEYS_PER_VECTOR<Key> < 4 ? KEYS_PER_VECTOR<Key> : 4;
    constexpr int loads = sizeof(Key) < LOADS_IN_FLIGHT ? sizeof(Key) : LOADS_IN_FLIGHT;
    if (passed_over(job))
        return;
    const Slice slice(job);
    const uint32_t words = job.shape.shared_bytes / sizeof(uint32_t);
    PackedSlice<Bits> packed = {job.counts + slice.first, slice.bins,
                                words - WARP + threadIdx.x % WARP};
    clear_shared(shared_bins, job.shape.shared_bytes);
    wait_for_earlier_kernels();
    // Adds of a run-time value take turns at one address, so a run of one key stays in a register.
    uint32_t run_bin = 0, run_length = 0;
    const auto on_vector = [&](uint4 vector) {
#pragma unroll
        for (int from = 0; from < KEYS_PER_VECTOR<Key>; from += group_keys) {
            uint32_t group[group_keys], differences = 0;
#pragma unroll
            for (int i = 0; i < group_keys; i++) {
                group[i] = bin_of(key_of<Key>(vector, from + i), job.binning) - slice.first;
                differences |= group[i] ^ group[0];
            }
            if (differences) {
                packed.add_group(group);
                continue;
            }
            if (group[0] != run_bin) {
                packed.add_run(run_bin, run_length);
                run_bin = group[0];
                run_length = 0;
            }
            run_length += group_keys;
        }
    };
    for_each_vector<Key, loads>(job, slice.reader, slice.readers, on_vector, [&](Key key) {
        packed.add_run(bin_of(key, job.binning) - slice.first, 1);
    });
    if (__all_sync(ALL_LANES, run_bin == __shfl_sync(ALL_LANES, run_bin, 0))) {
        const uint32_t total = warp_sum(run_length);
        run_length = threadIdx.x % WARP == 0 ? total : 0;
    }
    packed.add_run(run_bin, run_length);
    __syncthreads();
    merge_bins(job, slice.first, slice.bins, [&](uint32_t bin) {
        const uint32_t count = Packing<Bits>::field(shared_bins[Packing<Bits>::word_of(bin)], bin);
        packed.counted += count;
        return count;
    });
    report_counted(job, packed.counted);
}

HISTOGRAM_LAUNCHER(histogram_packed16_launch, histogram_packed<Key, 16>)
HISTOGRAM_LAUNCHER(histogram_packed8_launch, histogram_packed<Key, 8>)
