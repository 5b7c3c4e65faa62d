// What the property tests share.
#pragma once

#include "harness/base/random.h"

// One of a list that ends with NULL.
static inline const char *pick(Random *random, const char *const *words) {
    uint32_t count = 0;
    while (words[count])
        count++;
    return words[random_below(random, count)];
}
