#include "bench/support/reference_sum.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG };

void reference_sum_add(ReferenceSum *sum, double term) {
    if (!isfinite(term)) {
        sum->not_finite += term;
        return;
    }
    int exponent = 0;
    const uint64_t significand = (uint64_t)(frexp(fabs(term), &exponent) * 0x1p53);
    const int place = exponent - DBL_MANT_DIG - LEAST_EXPONENT;
    __uint128_t rest = place < 0 ? significand >> -place : (__uint128_t)significand << place % 64;
    for (int i = place / 64; rest; i++) {
        rest += sum->words[i][term < 0];
        sum->words[i][term < 0] = (uint64_t)rest;
        rest >>= 64;
    }
}

void reference_sum_join(ReferenceSum *sum, const ReferenceSum *other) {
    sum->not_finite += other->not_finite;
    for (int sign = 0; sign < 2; sign++) {
        __uint128_t carry = 0;
        for (int i = 0; i < REFERENCE_WORDS; i++) {
            carry += (__uint128_t)sum->words[i][sign] + other->words[i][sign];
            sum->words[i][sign] = (uint64_t)carry;
            carry >>= 64;
        }
    }
}

// It is written out in hexadecimal, and the C library rounds it.
double reference_sum_value(const ReferenceSum *sum) {
    if (!isfinite(sum->not_finite))
        return isnan(sum->not_finite) ? NAN : sum->not_finite;
    int top = REFERENCE_WORDS - 1;
    while (top > 0 && sum->words[top][0] == sum->words[top][1])
        top--;
    const bool negative = sum->words[top][0] < sum->words[top][1];
    uint64_t size[REFERENCE_WORDS];
    bool borrow = false;
    for (int i = 0; i <= top; i++) {
        const __uint128_t word =
            (__uint128_t)sum->words[i][negative] - sum->words[i][!negative] - borrow;
        size[i] = (uint64_t)word;
        borrow = word >> 64 != 0;
    }
    char text[16 * REFERENCE_WORDS + 16];
    char *end = text + sprintf(text, "%s0x", negative ? "-" : "");
    for (int i = top; i >= 0; i--)
        end += sprintf(end, "%016" PRIx64, size[i]);
    sprintf(end, "p%d", LEAST_EXPONENT);
    return strtod(text, NULL);
}
