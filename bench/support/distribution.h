// Seeded keys with a given skew.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { DATA_UNIFORM, DATA_ZIPF, DATA_CONSTANT, DATA_ONEBANK, DATA_SORTED } Distribution;
extern const char *const distribution_names[];

// Zipf gives bin k a share in proportion to 1 / (k + 1); onebank is uniform over the multiples of
// 32; sorted is uniform, in ascending runs of `count` keys.
void draw_keys(Distribution distribution, uint32_t bins, uint64_t seed, uint32_t *keys,
               size_t count);
