// Finding the exponents that the weights lie between.
#pragma once

#include "kernels/histogram/warp.cuh"
#include "kernels/histogram/weighted/sorting.h"

__device__ inline uint32_t highest_word(uint32_t weight) {
    return weight;
}

// Written as a shift, it draws the arithmetic that follows into 64 bits.
__device__ inline uint32_t highest_word(uint64_t weight) {
    uint32_t high;
    asm("{ .reg .u32 low; mov.b64 {low, %0}, %1; }" : "=r"(high) : "l"(weight));
    return high;
}

// Where the exponent lies in twice that word.
template <typename Bits> constexpr int HEIGHT_SHIFT = sizeof(Bits) == 4 ? 24 : 21;

// The range of a thread's weights. Zeros wrap around out of `below_least`, and specials out of
// `above_finite`.
template <typename Bits> struct Sizes {
    static constexpr int SHIFT = HEIGHT_SHIFT<Bits>;
    uint32_t below_least = ~0U, above_finite = 0, most = 0;

    __device__ void take(Bits weight) {
        const bool has_low_bits = sizeof weight == 8 && static_cast<uint32_t>(weight);
        const uint32_t size = 2 * highest_word(weight) + has_low_bits;
        below_least = min(below_least, size - 1);
        above_finite = max(above_finite, size + (1 << SHIFT));
        most = max(most, size);
    }

    __device__ Exponents of_thread() const {
        return {~below_least >> SHIFT, above_finite >> SHIFT, most >> SHIFT};
    }

    __device__ Exponents of_warp() const {
        const Exponents own = of_thread();
        return {warp_max(own.below_special), warp_max(own.finite_end), warp_max(own.greatest)};
    }
};

__device__ inline void extend(Exponents &all, Exponents part) {
    atomicMax(&all.below_special, part.below_special);
    atomicMax(&all.finite_end, part.finite_end);
    atomicMax(&all.greatest, part.greatest);
}
