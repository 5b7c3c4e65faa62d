// Rows that were measured at a smaller size than was asked for. Such a row has the real size in
// its axis, and its reason starts with "shrunk from AXIS=VALUE".
#pragma once

#include "harness/results/sheet.h"

void add_shrunk_reason(Text *reason, const Point *asked, int axis);
// Adds ", shrunk from AXIS=VALUE" for such a row, so that it joins only a row shrunk alike.
void add_shrunk_to_key(Text *key, const Benchmark *benchmark, const Table *rows, size_t row);
// The key of the point that the sweep asked for.
void row_asked_key(Text *key, const Sheet *sheet, size_t row);

// Gives the shrunk rows of format 1 their real size. A row whose real size is unknown, or is that
// of another row, becomes a skipped one at the size asked for.
void place_shrunk_rows(Sheet *sheet);
