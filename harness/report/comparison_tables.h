// A comparison as tables.
#pragma once

#include "harness/report/comparison.h"
#include "harness/report/render.h"

// For people: the runs, a summary for each benchmark, the largest changes and the lone points, at
// most `limit` of each. CSV and JSON get one table with every change instead.
void render_comparison(Text *out, const Runs *runs, const Comparison *comparison, Format format,
                       size_t limit);
