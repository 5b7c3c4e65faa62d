// What a run found, in a few lines.
#pragma once

#include "harness/store/reader.h"

typedef struct {
    size_t with_status[STATUSES];
    size_t flagged;
} Tally;

Tally tally_sheet(const Sheet *sheet);
size_t tally_failures(Tally tally);
// "260 ok, 4 skipped, 2 flagged"
void add_tally(Text *out, Tally tally);
// For a terminal. Returns the number of failed points.
size_t summarize_run(Text *out, const Run *run);
