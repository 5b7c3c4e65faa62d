// The arithmetic of the weighted histograms, which is the same code on the host and on the GPU.
#include "tests/unit/unit.h"

#include "bench/support/reference_sum.h"
#include "harness/base/random.h"
#include "kernels/histogram/weighted/exact_sum.h"

#include <float.h>
#include <math.h>

enum { MOST_LIMBS = 68 };

typedef struct {
    int64_t limbs[MOST_LIMBS];
    uint32_t specials;
} Sum;

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void add_bits(Sum *sum, uint64_t bits, size_t bytes, int64_t times) {
    const WeightFormat format = weight_format(bytes);
    const Term term = weight_term(bits, format);
    sum->specials |= weight_specials(bits, format);
    assert_in_range(term.limb, lowest_limb(format), lowest_limb(format) + limb_count(format) - 4);
    for (int limb = term.limb; limb < term.limb + format.digits; limb++)
        sum->limbs[limb] += times * term_at(term, limb);
}

static uint64_t rounded(const Sum *sum) {
    Rounder rounder = rounder_from(0);
    for (int limb = 0; limb < MOST_LIMBS; limb++)
        rounder_take(&rounder, sum->limbs[limb]);
    return rounder_finish(&rounder, sum->specials);
}

// The reference is held to the same answers, with either sign.
static void expect_sum(double expected, const double *terms, size_t count) {
    for (int sign = -1; sign <= 1; sign += 2) {
        Sum sum = {0};
        ReferenceSum reference = {0};
        for (size_t i = 0; i < count; i++) {
            add_bits(&sum, bits_of(sign * terms[i]), sizeof(double), 1);
            reference_sum_add(&reference, sign * terms[i]);
        }
        const uint64_t bits =
            bits_of(isnan(expected) || expected == 0 ? expected : sign * expected);
        assert_int_equal(rounded(&sum), bits);
        assert_int_equal(bits_of(reference_sum_value(&reference)), bits);
    }
}

#define EXPECT_SUM(expected, ...)                                                                  \
    expect_sum(expected, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

TEST(cancellation_loses_nothing) {
    EXPECT_SUM(1, 1e300, 1, -1e300);
    EXPECT_SUM(0x1p-55, 0.1, 0.2, -0.3);
    EXPECT_SUM(DBL_TRUE_MIN, DBL_MAX, DBL_MAX, DBL_TRUE_MIN, -DBL_MAX, -DBL_MAX);
    EXPECT_SUM(0, 0.1, -0.1);
    EXPECT_SUM(0, -0.0);
}

TEST(ties_go_to_even_unless_the_least_bit_breaks_them) {
    for (int exponent = -1000; exponent < 1000; exponent++) {
        const double one = ldexp(1, exponent);
        const double step = one * DBL_EPSILON;
        EXPECT_SUM(one, one, step / 2);
        EXPECT_SUM(one + step, one, step / 2, DBL_TRUE_MIN);
        EXPECT_SUM(one + 2 * step, one + step, step / 2);
        EXPECT_SUM(one + step, one + step, step / 2, -DBL_TRUE_MIN);
        EXPECT_SUM(one, one, -step / 4);
        EXPECT_SUM(one - step / 2, one, -step / 4, -DBL_TRUE_MIN);
    }
}

TEST(denormals_are_exact) {
    EXPECT_SUM(3 * DBL_TRUE_MIN, DBL_TRUE_MIN, 2 * DBL_TRUE_MIN);
    EXPECT_SUM(DBL_MIN, DBL_MIN / 2, DBL_MIN / 2);
    EXPECT_SUM(nextafter(DBL_MIN, 0), DBL_MIN, -DBL_TRUE_MIN);
    EXPECT_SUM(2 * DBL_MIN, DBL_MIN, DBL_MIN, DBL_TRUE_MIN);
}

TEST(only_the_final_sum_can_overflow) {
    EXPECT_SUM(DBL_MAX, DBL_MAX, DBL_MAX, -DBL_MAX);
    EXPECT_SUM(INFINITY, DBL_MAX, 0x1p970);
    EXPECT_SUM(DBL_MAX, DBL_MAX, 0x1p970, -DBL_TRUE_MIN);
    EXPECT_SUM(INFINITY, DBL_MAX, DBL_MAX, DBL_MAX);
}

TEST(infinities_and_nan_add_as_usual) {
    EXPECT_SUM(INFINITY, INFINITY, -DBL_MAX, -DBL_MAX, INFINITY);
    EXPECT_SUM(NAN, INFINITY, 1, -INFINITY);
    EXPECT_SUM(NAN, 1, NAN);
}

// Each round is the most that one launch adds. Without the carries, the third would wrap a limb.
TEST(carries_make_room_for_any_number_of_additions) {
    const double weights[] = {0x1.fffffffffffffp2, -0x1.fffffffffffffp-1000, DBL_MAX};
    assert_int_equal(limb_count(weight_format(sizeof(double))), MOST_LIMBS);
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        Sum sum = {0};
        for (int round = 0; round < 1 << 10; round++) {
            add_bits(&sum, bits_of(weights[i]), sizeof(double), 1 << 30);
            int64_t carry = 0;
            for (int limb = 0; limb < MOST_LIMBS - 1; limb++)
                sum.limbs[limb] = take_digit(sum.limbs[limb], &carry);
            sum.limbs[MOST_LIMBS - 1] += carry;
        }
        assert_int_equal(rounded(&sum), bits_of(weights[i] * 0x1p40));
    }
}

TEST(signed_digits_make_up_the_shifted_value) {
    Random random = {1};
    for (uint32_t i = 0; i < 10000; i++) {
        const int64_t value = (int64_t)random_next(&random) >> (10 + i % 53);
        const Digits digits = shifted_digits(value, i % DIGIT_BITS);
        const __int128_t base = INT64_C(1) << DIGIT_BITS;
        assert_true(((int32_t)digits.digit[2] * base + digits.digit[1]) * base + digits.digit[0] ==
                    value * ((__int128_t)1 << i % DIGIT_BITS));
    }
}

// Exponents lie close together, and significands have long runs of equal bits, so that terms meet.
TEST(random_sums_match_the_reference) {
    Random random = {2};
    for (uint32_t trial = 0; trial < 20000; trial++) {
        const size_t bytes = trial % 2 ? sizeof(float) : sizeof(double);
        const WeightFormat format = weight_format(bytes);
        const uint32_t least = random_below(&random, format.special_exponent);
        Sum sum = {0};
        ReferenceSum reference = {0};
        for (uint32_t i = 0; i <= trial % 13; i++) {
            const uint64_t exponent = (least + random_below(&random, 70)) % format.special_exponent;
            const uint64_t runs = -(random_next(&random) >> random_below(&random, 64))
                                  << random_below(&random, 53);
            const uint64_t bits = (uint64_t)random_below(&random, 2) << (8 * bytes - 1) |
                                  exponent << format.fraction_bits | weight_fraction(runs, format);
            float single = 0;
            double value = 0;
            memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
            memcpy(&value, &bits, sizeof value);
            add_bits(&sum, bits, bytes, 1);
            reference_sum_add(&reference, bytes == sizeof single ? single : value);
        }
        assert_int_equal(rounded(&sum), bits_of(reference_sum_value(&reference)));
    }
}

TEST(a_long_integer_rounds_as_a_cast_does) {
    Random random = {1};
    for (int bits = 1; bits < 127; bits++)
        for (int i = 0; i < 600; i++) {
            const __uint128_t drawn =
                (__uint128_t)random_next(&random) << 64 | random_next(&random);
            // Only the leading 54 bits are drawn, so half are ties, or lie just beside one.
            const __int128_t number = (__int128_t)(drawn >> 74 << 74 >> (128 - bits)) + i % 3 - 1;
            assert_int_equal(bits_of(rounded_integer(number)), bits_of((double)number));
            assert_int_equal(bits_of(rounded_integer(-number)), bits_of((double)-number));
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cancellation_loses_nothing),
        cmocka_unit_test(ties_go_to_even_unless_the_least_bit_breaks_them),
        cmocka_unit_test(denormals_are_exact),
        cmocka_unit_test(only_the_final_sum_can_overflow),
        cmocka_unit_test(infinities_and_nan_add_as_usual),
        cmocka_unit_test(carries_make_room_for_any_number_of_additions),
        cmocka_unit_test(signed_digits_make_up_the_shifted_value),
        cmocka_unit_test(random_sums_match_the_reference),
        cmocka_unit_test(a_long_integer_rounds_as_a_cast_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
