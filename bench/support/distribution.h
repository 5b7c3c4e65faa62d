// Seeded keys with a given skew.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    DATA_UNIFORM,
    DATA_ZIPF,          // bin k in proportion to 1 / (k + 1)
    DATA_CONSTANT,      // one bin
    DATA_ONEBANK,       // uniform over the multiples of 32
    DATA_SORTED,        // uniform, in ascending order
    DATA_TWOKEYS,       // two bins, at random
    DATA_HOT,           // 90% one bin, and the rest uniform
    DATA_STRIDED,       // uniform over the multiples of 31
    DATA_SHUFFLED_ZIPF, // Zipf's shares, dealt to the bins at random
} Distribution;
extern const char *const distribution_names[];

void draw_keys(Distribution distribution, uint32_t bins, uint64_t seed, uint32_t *keys,
               size_t count);
