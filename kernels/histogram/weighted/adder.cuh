// The inner loop: adding a batch of weights to their slots.
#pragma once

#include "kernels/histogram/weighted/exponents.cuh"
#include "kernels/histogram/weighted/slots.cuh"

// Lanes that add to one word take turns, so a warp gives its commonest keys several slots each.
struct HotKeys {
    static_assert(HOT_KEYS == 2);
    uint32_t first = NO_PLACE, second = NO_PLACE;

    // It considers the end of lane `turn`'s batch, because in sorted keys that is what is new. The
    // choice must depend only on the keys, as the blocks of all slices must agree on it.
    template <int N> __device__ void update(const uint32_t (&places)[N], uint32_t turn) {
        constexpr int least_lanes = 8;
        const uint32_t earliest = places[0], latest = places[N - 1];
        const auto lanes_at = [=](uint32_t wanted) {
            return __popc(__ballot_sync(ALL_LANES, earliest == wanted || latest == wanted));
        };
        // Of two keys, the lesser is less likely to be an ignored one.
        const uint32_t candidate = __shfl_sync(ALL_LANES, min(latest, places[N - 2]), turn % WARP);
        const int lanes = __popc(__ballot_sync(ALL_LANES, latest == candidate));
        if (lanes < least_lanes || candidate == first || candidate == second ||
            candidate - block_slots.may_be_hot.first >= block_slots.may_be_hot.count)
            return;
        // Keys that are about as common as each other must not keep changing places.
        const int at_first = lanes_at(first), at_second = lanes_at(second);
        if (lanes < 2 * min(at_first, at_second))
            return;
        const bool replaces_first = at_first < at_second;
        retire_hot_key(replaces_first ? 0 : 1, replaces_first ? first : second);
        first = replaces_first ? candidate : first;
        second = replaces_first ? second : candidate;
    }

    // They are equal only while neither is set.
    __device__ bool any() const {
        return first != second;
    }

    __device__ void finish() const {
        if (first != NO_PLACE)
            retire_hot_key(0, first);
        if (second != NO_PLACE)
            retire_hot_key(1, second);
    }
};

// Addresses are plain numbers, or the compiler would work out shared memory's base for each atomic.
__device__ inline uint32_t address_of(const uint32_t *word) {
    uint32_t address = __cvta_generic_to_shared(word);
    // This hides where it came from, so that it is not worked out again for each item.
    asm volatile("" : "+r"(address));
    return address;
}

__device__ inline uint32_t add_at(uint32_t address, uint32_t amount) {
    uint32_t before;
    asm volatile("atom.shared.add.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "r"(address), "r"(amount)
                 : "memory");
    return before;
}

// The word with another exponent. Written in C, this takes an instruction for each constant.
__device__ inline uint32_t with_exponent(uint32_t word, uint32_t mask, uint32_t exponent) {
    asm("lop3.b32 %0, %0, %1, %2, 0xba;" : "+r"(word) : "r"(mask), "r"(exponent));
    return word;
}

// Of a normal weight. A conversion takes fewer instructions than negating would.
__device__ inline int64_t signed_significand(uint32_t weight) {
    return __float2int_rz(__uint_as_float(with_exponent(weight, 255 << 23, (127 + 23) << 23)));
}

__device__ inline int64_t signed_significand(uint64_t weight) {
    const uint32_t high = with_exponent(highest_word(weight), 2047 << 20, (1023 + 52) << 20);
    return __double2ll_rz(__hiloint2double(high, static_cast<uint32_t>(weight)));
}

template <typename Bits> __device__ bool is_zero(Bits weight) {
    return !(highest_word(weight) << 1 | (sizeof weight == 8 ? static_cast<uint32_t>(weight) : 0));
}

// What the inner loop needs to know, ready for use. A weight's height is its exponent above the
// window's least, in the highest bits of a word.
struct __align__(16) Steps {
    uint32_t least_height, height_limit, row_bytes, bin_bytes;
    uint32_t first_place, kept, hot_bytes, row_end;
};

static __shared__ Steps block_steps;

template <typename Bits> __device__ Steps steps_of(const Slots &slots) {
    const uint32_t span = window_span(slots.window.words, weight_format(sizeof(Bits)));
    return {slots.window.least_exponent << HEIGHT_SHIFT<Bits>,
            span << HEIGHT_SHIFT<Bits>,
            4 * slots.pitch,
            4 * slots.copies,
            slots.own.first,
            slots.kept,
            4 * slots.hot_slots,
            address_of(slots.word(0, slots.first_slot(slots.kept)))};
}

template <typename Bits> __device__ uint32_t height_of(Bits weight, const Steps &steps) {
    return 2 * highest_word(weight) - steps.least_height;
}

template <typename Bits> __device__ uint32_t lowest_row(uint32_t height) {
    return (height >> HEIGHT_SHIFT<Bits>) / DIGIT_BITS;
}

// The addresses of a lane's slots. Any from Steps.row_end on stands for none.
struct LaneSlots {
    uint32_t first_bin, first_hot;
    uint32_t spare; // takes what has no slot, which costs less than a branch

    // Each slice takes the hot keys of some of the lanes, whoever owns their bins. So the slices
    // stay equally busy, and near enough to each other to share their input in L2.
    __device__ LaneSlots(const Slots &slots, uint32_t slice, uint32_t slices) {
        const uint32_t lane = threadIdx.x % WARP;
        const uint32_t hot_slot = slots.first_hot_slot(0) + (lane & (slots.hot_slots - 1));
        __shared__ uint32_t unread[WARP];
        spare = address_of(&unread[lane]);
        first_bin = address_of(slots.word(0, slots.first_slot(0) + (lane & (slots.copies - 1))));
        first_hot = lane * slices / WARP == slice ? address_of(slots.word(0, hot_slot)) : INT32_MAX;
    }
};

// What is left of an item is the carry out of its highest word, or all of it.
constexpr int32_t ALL_OF_IT = 2;

template <typename Bits>
static __device__ __noinline__ void settle_item(uint32_t place, Bits weight, int32_t left) {
    const WeightFormat format = weight_format(sizeof weight);
    if (left != ALL_OF_IT)
        add_and_carry(place, lowest_row<Bits>(height_of(weight, block_steps)) + format.digits,
                      left);
    else if (const uint32_t bin = block_slots.bin_at(place); bin < block_slots.reached_bins)
        block_spills.add_weight(bin, weight, format);
}

template <typename Bits> struct Adder {
    static constexpr int DIGITS = sizeof(Bits) == 4 ? 2 : 3;

    Steps steps;
    LaneSlots lane;
    HotKeys hot;

    // If adding digit `d` to a word that held `before` wrapped it, the digits above grow by one.
    static __device__ void carry_from(int d, uint32_t before, Digits &digits) {
        uint32_t *digit = digits.digit;
        if (d + 2 < DIGITS)
            asm("{ .reg .u32 sum; add.cc.u32 sum, %2, %3; addc.cc.u32 %0, %0, 0; addc.u32 %1, %1, "
                "0; }"
                : "+r"(digit[1]), "+r"(digit[2])
                : "r"(before), "r"(digit[0]));
        else
            asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %0, 0; }"
                : "+r"(digit[d + 1])
                : "r"(before), "r"(digit[d]));
    }

    // The atomics of two items are in flight together. The highest digit is signed and has at most
    // 24 bits, so it seldom wraps its word.
    __device__ void add_pair(const uint32_t *slots, const Bits *weights, int32_t *left) const {
        uint32_t addresses[2], before[2];
        Digits digits[2];
        bool active[2];
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const uint32_t height = height_of(weights[i], steps);
            active[i] = slots[i] < steps.row_end && height < steps.height_limit;
            addresses[i] =
                active[i] ? slots[i] + lowest_row<Bits>(height) * steps.row_bytes : lane.spare;
            digits[i] =
                shifted_digits(signed_significand(weights[i]), height >> HEIGHT_SHIFT<Bits>);
            before[i] = add_at(addresses[i], digits[i].digit[0]);
        }
#pragma unroll
        for (int d = 1; d < DIGITS; d++) {
#pragma unroll
            for (int i = 0; i < 2; i++) {
                carry_from(d - 1, before[i], digits[i]);
                before[i] =
                    add_at(addresses[i] += active[i] ? steps.row_bytes : 0, digits[i].digit[d]);
            }
        }
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const int64_t highest = static_cast<int32_t>(digits[i].digit[DIGITS - 1]);
            if (active[i])
                left[i] = static_cast<int32_t>((highest + before[i]) >> DIGIT_BITS);
        }
    }

    template <int N> __device__ void add(const uint32_t *places, const Bits *weights) const {
        uint32_t slots[N];
#pragma unroll
        for (int i = 0; i < N; i++)
            slots[i] =
                lane.first_bin + min(places[i] - steps.first_place, steps.kept) * steps.bin_bytes;
        if (hot.any()) {
#pragma unroll
            for (int i = 0; i < N; i++) {
                slots[i] = places[i] == hot.first ? lane.first_hot : slots[i];
                slots[i] = places[i] == hot.second ? lane.first_hot + steps.hot_bytes : slots[i];
            }
        }
        // An item with no slot is another block's, unless no block keeps the bins.
        const int32_t without_slot = steps.kept ? 0 : ALL_OF_IT;
        int32_t left[N], any_left = 0;
#pragma unroll
        for (int i = 0; i < N; i++) {
            left[i] = slots[i] < steps.row_end ? ALL_OF_IT : without_slot;
            if (i % 2) {
                add_pair(slots + i - 1, weights + i - 1, left + i - 1);
                any_left |= left[i - 1] | left[i];
            }
        }
        if (!any_left)
            return;
#pragma unroll
        for (int i = 0; i < N; i++)
            if (left[i] && !is_zero(weights[i]))
                settle_item(places[i], weights[i], left[i]);
    }
};
