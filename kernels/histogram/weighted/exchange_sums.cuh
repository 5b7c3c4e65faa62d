// A block's sums in an exchange. Each is an integer of three words, in the unit that all blocks
// have chosen.
#pragma once

#include "kernels/histogram/weighted/exchange_layout.cuh"
#include "kernels/histogram/weighted/totals.cuh"

#include <float.h>

// The middle word starts from this, so that sums of either sign seldom carry out of it.
constexpr uint32_t MIDDLE_ZERO = 1U << 31;

// The weights that the sums can take, besides zeros. Each becomes an integer below 2^62, so that
// no launch has enough of them to overflow a sum.
struct Scale {
    static constexpr uint32_t SPAN = 62 - FLT_MANT_DIG + 1, SPECIAL_EXPONENT = 255;
    uint32_t least_exponent;

    // It leaves a little room for greater weights, and more for smaller ones, which are likelier.
    static __device__ Scale around(Exponents seen) {
        constexpr uint32_t room_above = 3, of_one = FLT_MAX_EXP - 1;
        // Below this exponent, factor() would be no float.
        constexpr uint32_t lowest = FLT_MANT_DIG - 1;
        const uint32_t end = (seen.greatest ? seen.greatest : of_one) + room_above + 1;
        return {min(max(end, lowest + SPAN), SPECIAL_EXPONENT) - SPAN};
    }

    __device__ bool holds(Exponents seen, uint32_t room_below = 0) const {
        return SPECIAL_EXPONENT - seen.below_special >= least_exponent + room_below &&
               seen.greatest < least_exponent + SPAN;
    }

    __device__ float factor() const {
        constexpr uint32_t bias = FLT_MAX_EXP - 1, fraction_bits = FLT_MANT_DIG - 1;
        return __uint_as_float((2 * bias + fraction_bits - least_exponent) << fraction_bits);
    }

    // Of the unit, in the totals.
    __device__ uint32_t position() const {
        return exponent_position(least_exponent, weight_format(sizeof(float)));
    }
};

struct ExchangeSums {
    const ExchangeLayout &layout;
    Scale scale;

    // By the threads from `first` on.
    static __device__ void clear(const ExchangeLayout &layout, uint32_t first) {
        const uint32_t row = layout.row / 4;
#pragma unroll 1
        for (uint32_t i = threadIdx.x - first; i < EXCHANGED_WORDS * row; i += FULL_BLOCK - first) {
            const uint32_t zero = i - row < row ? MIDDLE_ZERO : 0;
            reinterpret_cast<uint4 *>(shared_bins)[i] = {zero, zero, zero, zero};
        }
    }

    __device__ void add_quad(float4 four_weights, uint2 places) const {
        const float weights[] = {four_weights.x, four_weights.y, four_weights.z, four_weights.w};
        uint32_t *words[QUAD], before[QUAD];
        int64_t rest[QUAD];
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            words[i] = shared_bins + key_of<uint16_t>(uint4{places.x, places.y}, i);
            rest[i] = __float2ll_rz(weights[i] * scale.factor());
            before[i] = atomicAdd(words[i], static_cast<uint32_t>(rest[i]));
        }
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            rest[i] = (rest[i] + before[i]) >> DIGIT_BITS;
            before[i] = atomicAdd(words[i] + layout.row, static_cast<uint32_t>(rest[i]));
        }
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            if (const uint32_t carry = (rest[i] + before[i]) >> DIGIT_BITS)
                atomicAdd(words[i] + 2 * layout.row, carry);
    }

    // The block's queue of a round, by so many threads.
    __device__ void add_queue(uint32_t round, uint32_t quads, uint32_t thread,
                              uint32_t threads) const {
        constexpr int at_once = 5;
        const uint32_t start = layout.queue_start(round, blockIdx.x);
#pragma unroll 1
        for (uint32_t first = thread; first < quads; first += at_once * threads) {
            float4 weights[at_once] = {};
            uint2 places[at_once] = {};
#pragma unroll
            for (int i = 0; i < at_once; i++)
                if (const uint32_t quad = first + i * threads; quad < quads) {
                    weights[i] = __ldcg(&layout.queued_weights[start + quad]);
                    places[i] = __ldcg(&layout.queued_places[start + quad]);
                }
#pragma unroll
            for (int i = 0; i < at_once; i++)
                if (first + i * threads < quads)
                    add_quad(weights[i], places[i]);
        }
    }

    __device__ __int128_t at(uint32_t place) const {
        const uint32_t *words = shared_bins + place, row = layout.row;
        const int64_t high = (uint64_t{words[2 * row]} << DIGIT_BITS | words[row]) - MIDDLE_ZERO;
        return static_cast<__int128_t>(high) * (INT64_C(1) << DIGIT_BITS) + words[0];
    }

    // By the whole block.
    __device__ void round(const WeightedPass &pass) const {
        const double unit = ldexp(DBL_TRUE_MIN, scale.position());
        layout.for_own_bins(pass.reached_bins, [&](uint32_t bin, uint32_t place) {
            // Both halves are exact as doubles, so their sum rounds once.
            constexpr int half_bits = EXCHANGED_WORDS * DIGIT_BITS / 2;
            constexpr int64_t half = INT64_C(1) << half_bits;
            const __int128_t sum = at(place);
            const int64_t high = sum >> half_bits, low = sum & (half - 1);
            pass.sums[bin] = (static_cast<double>(high) * half + low) * unit;
        });
    }

    // By the whole block. Nothing has been added to the totals yet, so they need no clearing.
    __device__ void store_in_totals(const WeightedPass &pass) const {
        const ChannelTotals totals = ChannelTotals::of(pass.totals, 0);
        const int lowest = scale.position() / DIGIT_BITS;
        const uint32_t used = limb_bits(lowest, lowest + EXCHANGED_WORDS);
        const LimbRange limbs = limbs_of(used, pass.totals);
        layout.for_own_bins(pass.reached_bins, [&](uint32_t bin, uint32_t place) {
            __int128_t rest = at(place) * (INT64_C(1) << scale.position() % DIGIT_BITS);
#pragma unroll 1
            for (int limb = limbs.begin; limb < limbs.end; limb++) {
                const int32_t digit = static_cast<int32_t>(rest);
                *totals.limb(bin, limb) = digit;
                rest = (rest - digit) >> DIGIT_BITS;
            }
        });
        if (thread_in_grid() == 0)
            pass.totals.used[0] = used;
    }
};
