// Sums of doubles with no rounding. It is device code and also C, so that the host can test it.
//
// A sum is a long fixed-point number whose unit is the least double, 2^-1074. Limb i counts 2^32i
// units. It has 64 bits but is given 32 at a time, so 2^30 additions need no carry between limbs.
#pragma once

#include "kernels/api.h"

enum { DIGIT_BITS = 32 };

typedef struct {
    int fraction_bits;
    uint32_t special_exponent; // that of NaN and the infinities
    uint32_t least_position;   // of the lowest bit of a denormal, counted in the sum's bits
    int digits;                // that hold a significand at any shift
} WeightFormat;

HOST_AND_DEVICE WeightFormat weight_format(size_t bytes) {
    const WeightFormat f32 = {23, 255, 1074 - 149, 2};
    const WeightFormat f64 = {52, 2047, 0, 3};
    return bytes == sizeof(float) ? f32 : f64;
}

HOST_AND_DEVICE uint32_t weight_exponent(uint64_t bits, WeightFormat format) {
    return (uint32_t)(bits >> format.fraction_bits) & format.special_exponent;
}

HOST_AND_DEVICE uint64_t weight_fraction(uint64_t bits, WeightFormat format) {
    return bits & ((UINT64_C(1) << format.fraction_bits) - 1);
}

HOST_AND_DEVICE bool weight_is_negative(uint64_t bits, WeightFormat format) {
    return bits >> format.fraction_bits > format.special_exponent;
}

// Where in a sum the lowest bit of a weight with this biased exponent lies.
HOST_AND_DEVICE uint32_t exponent_position(uint32_t exponent, WeightFormat format) {
    return format.least_position + (exponent ? exponent - 1 : 0);
}

// What a sum has met that is not finite. NaN counts as both, as the two make NaN together.
enum { MET_POSITIVE_INFINITY = 1, MET_NEGATIVE_INFINITY = 2, MET_NAN = 3 };

HOST_AND_DEVICE uint32_t weight_specials(uint64_t bits, WeightFormat format) {
    if (weight_exponent(bits, format) != format.special_exponent)
        return 0;
    if (weight_fraction(bits, format))
        return MET_NAN;
    return weight_is_negative(bits, format) ? MET_NEGATIVE_INFINITY : MET_POSITIVE_INFINITY;
}

// A number in base 2^32, lowest digit first.
typedef struct {
    uint32_t digit[3];
} Digits;

// The high word of the pair once it is shifted left, by `shift` modulo 32.
HOST_AND_DEVICE uint32_t shifted_word(uint32_t low, uint32_t high, uint32_t shift) {
#ifdef __CUDA_ARCH__
    return __funnelshift_l(low, high, shift);
#else
    return (uint32_t)(((uint64_t)high << DIGIT_BITS | low) << shift % DIGIT_BITS >> DIGIT_BITS);
#endif
}

// In two's complement, shifted left by `shift` modulo 32.
HOST_AND_DEVICE Digits shifted_digits(int64_t value, uint32_t shift) {
    const uint32_t low = (uint32_t)value;
    const uint32_t high = (uint32_t)(value >> DIGIT_BITS);
    const Digits digits = {{shifted_word(0, low, shift), shifted_word(low, high, shift),
                            shifted_word(high, (uint32_t)(value >> 63), shift)}};
    return digits;
}

// A finite weight, as what it adds to three limbs from `limb` on.
typedef struct {
    int limb;
    Digits size;
    bool negative;
} Term;

HOST_AND_DEVICE Term weight_term(uint64_t bits, WeightFormat format) {
    const uint32_t exponent = weight_exponent(bits, format);
    const uint32_t position = exponent_position(exponent, format);
    const uint64_t leading = (uint64_t)(exponent != 0) << format.fraction_bits;
    const Term term = {
        (int)(position / DIGIT_BITS),
        shifted_digits((int64_t)(leading | weight_fraction(bits, format)), position % DIGIT_BITS),
        weight_is_negative(bits, format)};
    return term;
}

HOST_AND_DEVICE int64_t term_at(Term term, int limb) {
    const int64_t size = limb == term.limb       ? term.size.digit[0]
                         : limb == term.limb + 1 ? term.size.digit[1]
                         : limb == term.limb + 2 ? term.size.digit[2]
                                                 : 0;
    return term.negative ? -size : size;
}

// Adds a limb to the carry from below, and takes the lowest digit out. Digits are signed, so that a
// small negative number has no long tail of ones, and the highest digit has the sum's sign.
HOST_AND_DEVICE int32_t take_digit(int64_t limb, int64_t *carry) {
    const int64_t total = limb + *carry;
    const int32_t digit = (int32_t)(uint32_t)total;
    *carry = (total - digit) >> DIGIT_BITS;
    return digit;
}

// Three digits in a row, and a number with the sign of all that is below them.
typedef struct {
    int32_t high, middle, low, rest;
} LeadingDigits;

// It is given a sum's limbs from the lowest up, and needs no room for them all.
typedef struct {
    int next_limb, leading_limb;
    int64_t carry;
    LeadingDigits latest, leading;
} Rounder;

HOST_AND_DEVICE Rounder rounder_from(int limb) {
    const Rounder rounder = {limb, 0, 0, {0, 0, 0, 0}, {0, 0, 0, 0}};
    return rounder;
}

HOST_AND_DEVICE void rounder_take(Rounder *rounder, int64_t limb) {
    const LeadingDigits before = rounder->latest;
    const LeadingDigits now = {take_digit(limb, &rounder->carry), before.high, before.middle,
                               before.low ? before.low : before.rest};
    rounder->latest = now;
    if (now.high) {
        rounder->leading = now;
        rounder->leading_limb = rounder->next_limb;
    }
    rounder->next_limb++;
}

#define DOUBLE_SIGN (UINT64_C(1) << 63)
#define DOUBLE_INFINITY (UINT64_C(0x7ff) << 52)
#define DOUBLE_NAN (UINT64_C(0xfff) << 51)

HOST_AND_DEVICE int highest_bit(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return 63 - __clzll((long long)bits);
#else
    return 63 - __builtin_clzll(bits);
#endif
}

// The bits of the double nearest to `size` times 2^`position` units, or to a little more than that
// if `more`. The size has from 63 to 96 bits.
HOST_AND_DEVICE uint64_t nearest_double(__uint128_t size, int position, bool more) {
    const int highest = position + DIGIT_BITS + highest_bit((uint64_t)(size >> DIGIT_BITS));
    const int lowest = highest > 52 ? highest - 52 : 0;
    const uint64_t kept = (uint64_t)(size >> (lowest - position));
    const uint64_t dropped = (uint64_t)size << (64 - (lowest - position));
    const uint64_t half = UINT64_C(1) << 63;
    const bool up = dropped > half || (dropped == half && (more || kept % 2));
    // The significand's leading bit adds one to the exponent, and so does rounding up past it.
    const uint64_t bits = ((uint64_t)lowest << 52) + kept + up;
    return bits < DOUBLE_INFINITY ? bits : DOUBLE_INFINITY;
}

// The bits of the nearest double, with ties to even. A sum of zero is +0.
HOST_AND_DEVICE uint64_t rounder_finish(Rounder *rounder, uint32_t specials) {
    if (specials)
        return specials == MET_NAN                 ? DOUBLE_NAN
               : specials == MET_POSITIVE_INFINITY ? DOUBLE_INFINITY
                                                   : DOUBLE_SIGN | DOUBLE_INFINITY;
    while (rounder->carry)
        rounder_take(rounder, 0);
    const LeadingDigits digits = rounder->leading;
    if (!digits.high)
        return 0;
    const __int128_t base = INT64_C(1) << DIGIT_BITS;
    const __int128_t value = (digits.high * base + digits.middle) * base + digits.low;
    const bool negative = digits.high < 0;
    const bool borrows = negative ? digits.rest > 0 : digits.rest < 0;
    return (negative ? DOUBLE_SIGN : 0) |
           nearest_double((__uint128_t)(negative ? -value : value) - borrows,
                          DIGIT_BITS * (rounder->leading_limb - 2), digits.rest != 0);
}

// The nearest double, far sooner than a cast gives it. Two doubles hold 105 bits exactly, and their
// sum rounds once. Of a longer number's lowest bits it matters only whether any is set.
HOST_AND_DEVICE double rounded_integer(__int128_t number) {
    const int dropped = 22;
    const uint64_t highest = (uint64_t)(number >> 64) + (UINT64_C(1) << 41);
    const bool is_long = highest >> 42;
    const bool drops_any = (uint32_t)number << (DIGIT_BITS - dropped);
    const __int128_t kept = is_long ? number >> dropped | drops_any : number;
    const int64_t high = (int64_t)(kept >> 52);
    const int64_t low = (int64_t)kept & ((INT64_C(1) << 52) - 1);
    return ((double)high * 0x1p52 + (double)low) * (is_long ? 1 << dropped : 1);
}

// The limbs that sums of such weights can reach. Above the largest weight's digits, one takes what
// a block's window carries out, one that carry's own high digit, and the last is never carried
// from.
HOST_AND_DEVICE int lowest_limb(WeightFormat format) {
    return (int)format.least_position / DIGIT_BITS;
}

HOST_AND_DEVICE int limb_count(WeightFormat format) {
    const int largest = (int)exponent_position(format.special_exponent, format) / DIGIT_BITS;
    return largest + format.digits + 2 - lowest_limb(format);
}
