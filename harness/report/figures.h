// From a benchmark's rows in several runs to the plots that its descriptor asks for.
#pragma once

#include "harness/report/plot.h"
#include "harness/results/reader.h"

// `sheet` is the benchmark's place in the catalog. The plot has no marks if no row belongs in it.
Plot build_plot(const Runs *runs, size_t sheet, const Figure *figure);
// For a sweep that none of the benchmark's figures covers: its main metric along its longest axis.
Plot build_fallback_plot(const Runs *runs, size_t sheet);
// With its unit, for an axis.
char *metric_label(const Metric *metric);
