// Choices made from a sample of the weights. They change only the speed, never the result.
// Every function here is for a whole block.
#pragma once

#include "kernels/histogram/weighted/items.cuh"

constexpr uint32_t NO_EXPONENT = 0;

// Each thread draws one weight, and each warp from its own 32nd of the range.
template <typename Bits> __device__ Bits sample_weight(Column weights, ItemRange range) {
    constexpr uint32_t neighbours = 4, places = FULL_BLOCK / neighbours, jitters = 1 << 16;
    // Evenly spaced places could keep step with a period of the data.
    const uint32_t place = threadIdx.x / neighbours;
    const uint64_t along = place * jitters + seeded_word(place, 0) % jitters;
    const uint32_t item = range.begin + along * (range.end - range.begin) / (places * jitters);
    Bits bits[1];
    weights.load<Bits>(item / neighbours * neighbours + threadIdx.x % neighbours, range.end - 1,
                       bits);
    return bits[0];
}

template <typename Bits> __device__ uint32_t usable_exponent(Bits weight) {
    const WeightFormat format = weight_format(sizeof weight);
    const uint32_t exponent = weight_exponent(weight, format);
    return exponent == format.special_exponent ? NO_EXPONENT : exponent;
}

__device__ inline uint32_t most_words(const WeightedPass &pass, uint32_t slices,
                                      WeightFormat format) {
    return min(words_that_fit(&pass, slices), widest_window(format));
}

// The fewest slices whose window suits most parts of the input. Weights that drift need no more
// than steady ones, as each block places its own window. All of a channel's blocks see the same
// sample here, and so agree.
template <typename Bits>
__device__ uint32_t choose_slices(const WeightedPass &pass, Column weights, uint32_t count) {
    if (pass.least_slices == pass.most_slices)
        return pass.least_slices;
    const WeightFormat format = weight_format(sizeof(Bits));
    const uint32_t exponent = usable_exponent(sample_weight<Bits>(weights, {0, count}));
    const uint32_t most = warp_max(exponent), least = warp_min(exponent ? exponent : most);
    // The range of 32 even draws falls short by a 16th.
    const uint32_t needed = (most - least) + (most - least) / 16 + 2;
#pragma unroll 1
    for (uint32_t slices = pass.least_slices; slices <= pass.most_slices; slices++) {
        const uint32_t span = window_span(most_words(pass, slices, format), format);
        // A quarter of the warps see an outlier when about 1% of the weights are such.
        if (__syncthreads_count(needed > span) <= FULL_BLOCK / 4)
            return slices;
    }
    return pass.least_slices;
}

// The sampled exponent that has `rank` others before it in rising order.
__device__ inline uint32_t ranked_exponent(uint32_t exponent, int rank, WeightFormat format) {
    uint32_t found = 0;
#pragma unroll 1
    for (uint32_t bit = (format.special_exponent + 1) / 2; bit; bit /= 2)
        if (__syncthreads_count(exponent && exponent < found + bit) <= rank)
            found += bit;
    return found;
}

// The narrowest window that holds the whole sample, or else the most of it.
template <typename Bits> __device__ Window choose_window(Bits sample, uint32_t words_allowed) {
    // Room for the weights that the sample missed, which are mostly smaller.
    constexpr uint32_t margin = 12, outliers_one_in = 128;
    __shared__ uint32_t warps_least[WARP], warps_most[WARP];
    const WeightFormat format = weight_format(sizeof(Bits));
    const uint32_t exponent = usable_exponent(sample);
    uint32_t least = warp_min(exponent ? exponent : ~0U), most = warp_max(exponent);
    if (threadIdx.x % WARP == 0) {
        warps_least[threadIdx.x / WARP] = least;
        warps_most[threadIdx.x / WARP] = most;
    }
    const int sampled = __syncthreads_count(exponent != NO_EXPONENT);
    const uint32_t of_one = format.special_exponent / 2;
    least = sampled ? warp_min(warps_least[threadIdx.x % WARP]) : of_one;
    most = sampled ? warp_max(warps_most[threadIdx.x % WARP]) : of_one;

    const uint32_t widest = window_span(words_allowed, format);
    if (most - least >= widest) {
        least = ranked_exponent(exponent, sampled / outliers_one_in, format);
        most = ranked_exponent(exponent, sampled - 1 - sampled / outliers_one_in, format);
    }
    if (most - least >= widest) {
        const uint32_t median = ranked_exponent(exponent, sampled / 2, format);
        least = min(max(median, least + widest / 2) - widest / 2, most + 1 - widest);
        most = least + widest - 1;
    }
    const uint32_t words = min((most - least + margin) / DIGIT_BITS + format.digits, words_allowed);
    const uint32_t span = window_span(words, format), below = (span - 1 - (most - least)) * 3 / 4;
    return {min(max(least, below + 1) - below, format.special_exponent - span), words};
}
