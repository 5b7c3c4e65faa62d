// Other people's figures, which are shown beside measured ones and never merged with them.
#pragma once

#include "harness/report/plot.h"
#include "harness/store/reader.h"

bool published_read(Table *published, Error *error);
// The runs' headline figure, then each published one.
Plot published_headline_plot(const Table *published, const Runs *runs, size_t sheet, size_t number);
// Adds a series for each published GPU to a plot of bars.
void published_add_series(const Table *published, const Figure *figure, Plot *plot);
// Each GPU's method and source.
Table published_sources(const Table *published);
