// The values of one axis: "4,8,16", "1..33", "0..128+8", "256..1Mi*4".
#pragma once

#include "harness/base/index.h"
#include "harness/core/benchmark.h"

enum { MAX_POINTS = 250000, MAX_TEXT_BYTES = 2048 };

typedef struct {
    int64_t *items; // a number, the place of a choice, or the number of a text in the index
    size_t count;
} Values;

// Free `values->items` whatever it returns.
bool values_parse(const Axis *axis, const char *list, Index *texts, Values *values, Error *error);
