// A block's sums in shared memory. Only 32-bit atomics are native there, so a sum is a window of
// 32-bit words, and the thread whose addition wraps a word carries to the next.
#pragma once

#include "kernels/histogram/weighted/survey.cuh"
#include "kernels/histogram/weighted/totals.cuh"

#include <float.h>

// A word stands for its value less this, so that small sums of either sign do not wrap it. Its
// low bits keep sums of round digits from landing just on a wrap.
constexpr uint32_t WORD_ZERO = 0x85555555;

// A place is a bin after scrambling, which spreads strided keys over the banks.
struct Places {
    uint32_t first, count;
};

// A bin has one slot for each copy, and a slot has one word in each row. The hot slots come first.
struct Slots {
    Places own, counted; // that this block sums, and that it counts
    Places may_be_hot;
    uint32_t kept; // how many of its own have slots
    uint32_t first_bin, reached_bins;
    Window window;
    uint32_t position; // of the window's lowest bit in a sum
    uint32_t start, pitch, copies, hot_slots;
    uint32_t first_merged; // blocks start their merges at different places, so as not to meet
    bool counts_ignored;

    __device__ uint32_t *word(uint32_t row, uint32_t slot) const {
        return &shared_bins[start + row * pitch + slot];
    }

    // Counted from the totals' first. The last row of places may go past the bins that are reached.
    __device__ uint32_t bin_at(uint32_t place) const {
        return scrambled_place(place) - first_bin;
    }

    // Of the block's own place with this number.
    __device__ uint32_t first_slot(uint32_t number) const {
        return FULL_BLOCK / WARP * HOT_KEYS * hot_slots + number * copies;
    }

    __device__ uint32_t first_hot_slot(int hot_key) const {
        return (threadIdx.x / WARP * HOT_KEYS + hot_key) * hot_slots;
    }
};

// Kept here, these take no registers while the main loop loads, or calls one of its rare paths.
static __shared__ Slots block_slots;
static __shared__ Spills block_spills;

// The last block of a channel may get less than its share, so its places end with the channel's.
__device__ inline Places places_to_count(const WeightedPass &pass, uint32_t channel, uint32_t slice,
                                         uint32_t slices) {
    const uint32_t per_channel = bins_per_part(pass.reached_bins, pass.channels);
    const uint32_t per_slice = counted_bins(&pass, slices);
    const uint32_t skipped = min(slice * per_slice, per_channel);
    return {channel * per_channel + skipped, min(per_slice, per_channel - skipped)};
}

// Which part of the work a block has.
struct Share {
    uint32_t channel, slice, slices, reader, readers;
    uint32_t first_place;
    Places may_be_hot;
};

// All that needs no window, so that it can be done while the sample is on its way. By the whole
// block, with a barrier to follow.
__device__ inline void start_slots(const WeightedPass &pass, Share share, bool counts_ignored) {
    const uint32_t start = counted_bins(&pass, share.slices) + WARP;
    if (threadIdx.x == 0) {
        Slots &slots = block_slots;
        slots.own = {share.first_place, bins_per_part(pass.reached_bins, share.slices)};
        slots.may_be_hot = share.may_be_hot;
        slots.counted = places_to_count(pass, share.channel, share.slice, share.slices);
        slots.kept = kept_bins(&pass, share.slices);
        slots.first_bin = pass.totals.first_bin;
        slots.reached_bins = pass.reached_bins;
        slots.start = start;
        slots.first_merged = share.reader * (slots.kept / WARP) / share.readers * WARP;
        slots.counts_ignored = counts_ignored && share.channel == 0 && share.slice == 0;
    }
    block_spills.start(pass, share.channel);
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < first_spill_word(&pass) / 4; i += FULL_BLOCK) {
        const uint32_t zero = i < start / 4 ? 0 : WORD_ZERO;
        reinterpret_cast<uint4 *>(shared_bins)[i] = {zero, zero, zero, zero};
    }
}

// The rest, by the thread that did that. Copies keep lanes apart, so there are as many as fit.
__device__ inline void lay_out_slots(const WeightedPass &pass, Window window, WeightFormat format,
                                     uint32_t most_copies) {
    Slots &slots = block_slots;
    const uint32_t kept = slots.kept, room = first_spill_word(&pass) - slots.start;
    const auto fits = [&](uint32_t copies, uint32_t hot_slots) {
        return slots_per_word(kept, copies, hot_slots) * window.words <= room;
    };
    const uint32_t hot_slots = fits(1, MANY_HOT_SLOTS) ? MANY_HOT_SLOTS : FEW_HOT_SLOTS;
    uint32_t copies = 1;
    while (kept && copies < most_copies && fits(2 * copies, hot_slots))
        copies *= 2;
    slots.window = window;
    slots.position = exponent_position(window.least_exponent, format);
    // Weights of many sizes start in many rows. If those start in different banks, lanes with the
    // same key seldom meet.
    const bool staggers = copies == 1 && window.words > format.digits + 1U;
    slots.pitch = slots_per_word(kept, copies, hot_slots) - (staggers ? 0 : ROW_STAGGER);
    slots.copies = copies;
    slots.hot_slots = hot_slots;
}

// A window starts anywhere within a limb, so each of its words is cut in two.
__device__ inline uint32_t part_in_limb(int64_t amount, uint32_t position) {
    return static_cast<uint32_t>(amount) << position % DIGIT_BITS;
}

__device__ inline int64_t part_in_next_limb(int64_t amount, uint32_t position) {
    return amount >> (DIGIT_BITS - position % DIGIT_BITS);
}

// Adds to a bin's word in `row`, and carries as far as it must, out of the window if need be.
__device__ inline void add_and_carry(uint32_t place, uint32_t row, int64_t amount) {
    const Slots &slots = block_slots;
    const uint32_t number = place - slots.own.first;
#pragma unroll 1
    for (; amount && row < slots.window.words && number < slots.kept; row++) {
        const uint32_t before =
            atomicAdd(slots.word(row, slots.first_slot(number)), static_cast<uint32_t>(amount));
        amount = (amount + before) >> DIGIT_BITS;
    }
    if (!amount)
        return;
    if (const uint32_t bin = slots.bin_at(place); bin < slots.reached_bins) {
        const int limb = slots.position / DIGIT_BITS + row;
        block_spills.add(bin, limb, part_in_limb(amount, slots.position));
        block_spills.add(bin, limb + 1, part_in_next_limb(amount, slots.position));
    }
}

// The sum of the slots from `first` on, of which there are a power of two. They are read four at a
// time, from number `turn` of those on, so that lanes can stay in different banks.
__device__ inline int64_t sum_of_words(const uint32_t *first, uint32_t count, uint32_t turn) {
    uint64_t sum = 0;
    if (count < 4)
        sum = uint64_t{first[0]} + (count > 1 ? first[1] : 0);
#pragma unroll 1
    for (uint32_t i = 0; i < count / 4; i++) {
        const uint4 four = reinterpret_cast<const uint4 *>(first)[(turn + i) & (count / 4 - 1)];
        sum += uint64_t{four.x} + four.y + four.z + four.w;
    }
    return static_cast<int64_t>(sum - uint64_t{count} * WORD_ZERO);
}

// No bin has this place, so what an ignored key adds to it is dropped.
constexpr uint32_t NO_PLACE = 1U << 31;

// Moves what the warp holds for a hot key to that key's bin. For all of its lanes together.
static __device__ __noinline__ void retire_hot_key(int hot_key, uint32_t place) {
    const Slots &slots = block_slots;
    __syncwarp();
    if (const uint32_t row = threadIdx.x % WARP; row < slots.window.words) {
        uint32_t *first = slots.word(row, slots.first_hot_slot(hot_key));
        add_and_carry(place, row, sum_of_words(first, slots.hot_slots, row));
#pragma unroll 1
        for (uint32_t i = 0; i < slots.hot_slots; i += 4)
            *reinterpret_cast<uint4 *>(first + i) = {WORD_ZERO, WORD_ZERO, WORD_ZERO, WORD_ZERO};
    }
    __syncwarp();
}

// By the whole block, after a barrier.
__device__ inline void merge_slots() {
    const Slots slots = block_slots;
    const ChannelTotals totals = block_spills.totals;
    const int lowest = slots.position / DIGIT_BITS;
    const uint32_t turn = threadIdx.x * slots.copies / WARP;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < slots.kept; i += FULL_BLOCK) {
        const uint32_t further = slots.first_merged + i;
        const uint32_t number = further < slots.kept ? further : further - slots.kept;
        const uint32_t bin = slots.bin_at(slots.own.first + number);
        if (bin >= slots.reached_bins)
            continue;
        int64_t from_below = 0;
#pragma unroll 1
        for (uint32_t row = 0; row < slots.window.words; row++) {
            const int64_t sum =
                sum_of_words(slots.word(row, slots.first_slot(number)), slots.copies, turn);
            totals.add(bin, lowest + row, from_below + part_in_limb(sum, slots.position));
            from_below = part_in_next_limb(sum, slots.position);
        }
        totals.add(bin, lowest + slots.window.words, from_below);
    }
    block_spills.finish();
}

// The same for one copy of a window that window_for_all chose, whose sums need no totals.
__device__ inline void round_slots(double *sums) {
    const Slots slots = block_slots;
    const double unit = ldexp(DBL_TRUE_MIN, slots.position);
#pragma unroll 2
    for (uint32_t number = threadIdx.x; number < slots.kept; number += FULL_BLOCK) {
        __uint128_t words = 0, zeros = 0;
#pragma unroll
        for (uint32_t row = MAX_ROUNDED_WORDS; row--;) {
            const uint32_t word =
                row < slots.window.words ? *slots.word(row, slots.first_slot(number)) : WORD_ZERO;
            words = words << DIGIT_BITS | word;
            zeros = zeros << DIGIT_BITS | WORD_ZERO;
        }
        // Scaling rounds no further: a sum that ends up denormal has too few bits to lose any.
        if (const uint32_t bin = slots.bin_at(slots.own.first + number); bin < slots.reached_bins)
            sums[bin] = rounded_integer(static_cast<__int128_t>(words - zeros)) * unit;
    }
}

// The bits of Totals.used for all that the block may have added to.
__device__ inline uint32_t limbs_in_use() {
    const int lowest = block_slots.position / DIGIT_BITS;
    return block_spills.used | limb_bits(lowest, lowest + block_slots.window.words + 1);
}
