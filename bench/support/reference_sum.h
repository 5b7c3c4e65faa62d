// The exactly rounded sum that the GPU's are held to. It shares no code or method with them.
#pragma once

#include <stdint.h>

// Room for 2^64 of the largest doubles, in units of the least.
enum { REFERENCE_WORDS = 34 };

// All zeros is the empty sum.
typedef struct {
    uint64_t words[REFERENCE_WORDS][2]; // of the positive terms' sum, and of the negative terms'
    double not_finite;                  // the sum of such terms
} ReferenceSum;

void reference_sum_add(ReferenceSum *sum, double term);
// Adds all the terms of `other`.
void reference_sum_join(ReferenceSum *sum, const ReferenceSum *other);
double reference_sum_value(const ReferenceSum *sum);
