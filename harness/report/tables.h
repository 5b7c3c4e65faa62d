// The tables of `smembench table` and of the report's page.
#pragma once

#include "harness/report/render.h"
#include "harness/results/reader.h"

// In CSV and JSON, cells and names are as the result files have them. The other formats get titles,
// units and the digits that the noise supports.

// A row for each headline that some run measured, and a column for each run. Returns the rows.
size_t render_headlines(Text *out, const Runs *runs, Format format);

typedef struct {
    size_t sheet;               // the benchmark's place in the catalog
    const char *where;          // AXIS=VALUES..., or NULL
    const char *rows, *columns; // axes, with commas between them; NULL leaves the choice open
    const char *metrics;        // the same for metrics; NULL is the main one
} TableRequest;

// Fails if an axis varies and has no place.
bool render_metric_table(Text *out, const Runs *runs, const TableRequest *request, Format format,
                         Error *error);
// The benchmark's first metric of numbers that some row has, or else the kernel's time.
const Metric *main_metric(const Runs *runs, size_t sheet);
// Finds the benchmark if the runs have rows of only one.
bool find_sole_sheet(const Runs *runs, size_t *sheet, Error *error);
// Says so if the runs did not all run the same version of the benchmark.
void warn_of_versions(const Runs *runs, size_t sheet);
