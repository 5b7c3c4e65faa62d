// Other people's figures, which are shown beside measured ones and never merged with them.
#pragma once

#include "harness/report/plot.h"
#include "harness/results/reader.h"

bool published_read(Table *published, Error *error);
// `where` is as in a figure, over the file's columns.
bool published_matches(const Table *published, size_t row, const char *where);
// The runs' headline figure, then each published one.
Plot published_headline_plot(const Table *published, const Runs *runs, size_t sheet, size_t number);
// Adds a series for each published GPU to a plot of bars.
void published_add_series(const Table *published, const Figure *figure, Plot *plot);
// Each GPU's method and source.
Table published_sources(const Table *published);
