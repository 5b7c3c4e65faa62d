#include "harness/store/query.h"

#include "harness/base/memory.h"
#include "harness/base/statistics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool listed(const char *cell, const char *values) {
    const size_t length = strlen(cell);
    for (;; values++) {
        const size_t span = strcspn(values, ", ");
        if (span == length && strncmp(cell, values, length) == 0)
            return true;
        values += span;
        if (*values != ',')
            return false;
    }
}

bool row_matches(const Table *table, size_t row, const char *where) {
    while (where && *where) {
        char column[64];
        const size_t length = strcspn(where, "=");
        snprintf(column, sizeof column, "%.*s", (int)length, where);
        if (!where[length] || !listed(table_text(table, row, column), where + length + 1))
            return false;
        where += strcspn(where, " ");
        where += strspn(where, " ");
    }
    return true;
}

bool row_measured(const Table *table, size_t row, const char *where) {
    return row_matches(table, row, where) && row_matches(table, row, "status=ok");
}

Span metric_span(const Table *table, const char *metric, const char *where, ...) {
    Text conditions = {0};
    va_list arguments;
    va_start(arguments, where);
    text_add_list(&conditions, where, arguments);
    va_end(arguments);
    Span span = {.least = NAN, .most = NAN};
    double *values = NULL;
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!row_measured(table, row, text_string(&conditions)))
            continue;
        const double value = table_number(table, row, metric);
        if (isnan(value))
            continue;
        if (!(value >= span.least)) {
            span.least = value;
            span.least_row = row;
        }
        if (!(value <= span.most)) {
            span.most = value;
            span.most_row = row;
        }
        APPEND(values, span.count, value);
    }
    span.median = estimate_median(values, span.count).median;
    free(values);
    text_free(&conditions);
    return span;
}
