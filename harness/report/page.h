// The parts of a report's HTML page, in the order that they stand.
#pragma once

#include "harness/report/plot.h"
#include "harness/results/reader.h"

void page_begin(Text *page, const Runs *runs, const char *title);
// The question, and each run's answer to it.
void page_add_answers(Text *page, const Runs *runs, size_t sheet);
// `svg` has the figure at page and at column size; a narrow window shows the second.
void page_add_figure(Text *page, const Plot *plot, const Text svg[2]);
void page_add_published(Text *page, const Table *sources);
// Flagged and failed points, and the method.
void page_end(Text *page, const Runs *runs);
