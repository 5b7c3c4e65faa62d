// The values of one axis: "4,8,16", "1..33", "0..128+8", "256..1Mi*4".
#pragma once

#include "harness/base/index.h"
#include "harness/results/benchmark.h"

enum { MAX_TEXT_BYTES = 2048 };

// Numbers; or, where `first` equals `last`, the index of a choice or the number of a text.
typedef struct {
    int64_t first, last, step;
    bool multiplies;
} Range;

typedef struct {
    Range *ranges;
    size_t count;
} Values;

// A text goes into `texts`, which numbers it. Free `values->ranges` whatever this returns.
bool values_parse(const Axis *axis, const char *list, Index *texts, Values *values, Error *error);
bool values_contain(const Values *values, int64_t value);
// Lists them one by one, and fails past `limit`. Free `*items` whatever this returns.
bool values_expand(const Values *values, size_t limit, int64_t **items, size_t *count,
                   Error *error);
// Adds the value of a run that lacks the axis, as it would be stored.
void axis_add_default(Text *text, const Axis *axis);
