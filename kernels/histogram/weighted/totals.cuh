// Adding to the exact sums in global memory.
#pragma once

#include "kernels/histogram/bins.cuh"
#include "kernels/histogram/weighted/pass.h"

// One channel's rows. Bins are counted from the totals' first.
struct ChannelTotals {
    int64_t *rows;
    uint32_t bins;
    int lowest_limb;

    static __device__ ChannelTotals of(const Totals &totals, uint32_t channel) {
        return {totals.rows + totals_cells(totals, channel), totals.bins, totals.lowest_limb};
    }

    __device__ uint32_t *specials(uint32_t bin) const {
        return reinterpret_cast<uint32_t *>(rows + bin);
    }

    __device__ int64_t *limb(uint32_t bin, int limb) const {
        return rows + static_cast<size_t>(1 + limb - lowest_limb) * bins + bin;
    }

    __device__ void add(uint32_t bin, int to_limb, int64_t amount) const {
        // atomicAdd would allow for an address in shared memory, and so wait for an answer.
        if (amount)
            asm volatile(
                "red.global.add.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(limb(bin, to_limb))),
                "l"(amount));
    }
};

// Totals.used has a bit for each limb from this one on, so for weights between about 2^-450 and
// 2^430. Its first and last bits also stand for all the limbs beyond them.
constexpr int FIRST_MARKED_LIMB = 17;

// The bits for the limbs from `first` to `last`.
__device__ inline uint32_t limb_bits(int first, int last) {
    const auto bit = [](int limb) { return min(max(limb - FIRST_MARKED_LIMB, 0), 31); };
    return (2U << bit(last)) - (1U << bit(first));
}

// The limbs from `begin` up to `end`.
struct LimbRange {
    int begin, end;
};

// Those that bits of Totals.used stand for, and one more, which takes the carry.
__device__ inline LimbRange limbs_of(uint32_t used, const Totals &totals) {
    if (!used)
        return {totals.lowest_limb, totals.lowest_limb};
    const int begin = used & 1 ? 0 : FIRST_MARKED_LIMB + __ffs(used) - 1;
    const int end = used >> 31 ? INT32_MAX : FIRST_MARKED_LIMB + highest_bit(used) + 2;
    return {max(begin, totals.lowest_limb), min(end, totals.lowest_limb + totals.limbs)};
}

// By the whole grid.
__device__ inline void clear_cells(int64_t *cells, size_t count) {
    for (size_t i = thread_in_grid(); i < count; i += gridDim.x * FULL_BLOCK)
        cells[i] = 0;
}

// What a block's window does not take. Global atomics on one address take turns, so the first limbs
// to come, which are likely the commonest, are added up here in shared memory.
struct Spills {
    static constexpr uint32_t LIMB_TAGS = 128, FREE = ~0U;

    ChannelTotals totals;
    uint32_t used;
    uint32_t first_word, entries; // the tags come first, then the sums' low and high words

    // By the whole block, with a barrier to follow.
    __device__ void start(const WeightedPass &pass, uint32_t channel) {
        const uint32_t first = first_spill_word(&pass), count = pass.spill_entries;
        if (threadIdx.x == 0)
            *this = {ChannelTotals::of(pass.totals, channel), 0, first, count};
#pragma unroll 1
        for (uint32_t i = threadIdx.x; i < SPILL_ENTRY_WORDS * count; i += FULL_BLOCK)
            shared_bins[first + i] = i < count ? FREE : 0;
    }

    __device__ void add(uint32_t bin, int limb, int64_t amount) {
        if (!amount)
            return;
        const uint32_t tag = bin * LIMB_TAGS + limb;
        uint32_t *entry = &shared_bins[first_word + __umulhi(tag * HASH_FACTOR, entries)];
        const uint32_t owner = atomicCAS(entry, FREE, tag);
        if (owner != FREE && owner != tag)
            return totals.add(bin, limb, amount);
        const uint32_t before = atomicAdd(entry + entries, static_cast<uint32_t>(amount));
        atomicAdd(entry + 2 * entries, static_cast<uint32_t>((amount + before) >> DIGIT_BITS));
    }

    __device__ void add_weight(uint32_t bin, uint64_t bits, WeightFormat format) {
        if (const uint32_t met = weight_specials(bits, format)) {
            // Missing values are often NaN, and then most need no atomic.
            if (met & ~*static_cast<volatile uint32_t *>(totals.specials(bin)))
                atomicOr(totals.specials(bin), met);
            return;
        }
        const Term term = weight_term(bits, format);
        atomicOr(&used, limb_bits(term.limb, term.limb + format.digits - 1));
#pragma unroll
        for (int i = 0; i < format.digits; i++)
            add(bin, term.limb + i, term_at(term, term.limb + i));
    }

    // By the whole block, after a barrier.
    __device__ void finish() const {
#pragma unroll 1
        for (uint32_t i = threadIdx.x; i < entries; i += FULL_BLOCK) {
            const uint32_t *entry = &shared_bins[first_word + i];
            const uint64_t sum =
                static_cast<uint64_t>(entry[2 * entries]) << DIGIT_BITS | entry[entries];
            if (*entry != FREE)
                totals.add(*entry / LIMB_TAGS, *entry % LIMB_TAGS, static_cast<int64_t>(sum));
        }
    }
};
