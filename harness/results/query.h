// Reading a sheet from the program's own findings and figures. A name that the benchmark lacks is
// a mistake in the program, so it aborts with the cause instead of matching nothing.
#pragma once

#include "harness/results/selection.h"
#include "harness/results/sheet.h"

// `where` is AXIS=VALUES..., or NULL or empty for every row. Free the selection.
Selection select_rows(const Benchmark *benchmark, const char *where);

Status row_status(const Sheet *sheet, size_t row);
bool row_has_flag(const Sheet *sheet, size_t row, Flag flag);
// Whether the row's status is ok and it matches. In a long loop, select_rows once is quicker.
bool row_measured(const Sheet *sheet, size_t row, const char *where);

const char *sheet_text(const Sheet *sheet, size_t row, const char *column);
// NaN for an empty cell.
double sheet_number(const Sheet *sheet, size_t row, const char *column);

typedef struct {
    size_t count;               // of measured rows that match and have the metric
    double least, most, median; // NaN if there are none
    size_t least_row, most_row;
} Span;

Span metric_span(const Sheet *sheet, const char *metric, const char *where, ...) PRINTF_LIKE(3);
