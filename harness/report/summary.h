// What a run found, in a few lines.
#pragma once

#include "harness/results/reader.h"

typedef struct {
    size_t with_status[STATUSES];
    size_t flagged;
} Tally;

Tally tally_sheet(const Sheet *sheet);
size_t tally_failures(Tally tally);
// "260 ok, 4 skipped, 2 flagged"
void add_tally(Text *out, Tally tally);
// A line for each finding, or the reason that there is none.
void add_findings(Text *lines, const Sheet *sheet);
double run_median_mhz(const Run *run);
bool runs_have_rows(const Runs *runs, size_t sheet);
// False if both ran the benchmark, and not the same version of it.
bool same_version(const Run *a, const Run *b, size_t sheet);
// For a terminal. Returns the number of failed points.
size_t summarize_run(Text *out, const Run *run);
