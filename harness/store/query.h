// Picking rows out of a benchmark's table with conditions such as "op=load width=4,8".
#pragma once

#include "harness/store/table.h"

bool row_matches(const Table *table, size_t row, const char *where);
// The same, and the row's status is ok.
bool row_measured(const Table *table, size_t row, const char *where);

typedef struct {
    size_t count;               // of measured rows that match and have the metric
    double least, most, median; // NaN if there are none
    size_t least_row, most_row;
} Span;

Span metric_span(const Table *table, const char *metric, const char *where, ...) PRINTF_LIKE(3);
