// A figure's content, apart from how it is drawn.
#pragma once

#include "harness/base/index.h"
#include "harness/results/benchmark.h"

typedef enum { SERIES_RUN, SERIES_VALUE, SERIES_PUBLISHED } SeriesKind;

// What tells a series apart. A run's number gives it the same colour in every figure.
typedef struct {
    SeriesKind kind;
    size_t number;
} SeriesStyle;

typedef struct {
    size_t panel, series; // a heat map's series are its rows
    double x;             // for bars and heat maps, the number of a category
    double y, margin, model;
} Mark;

typedef struct {
    char *name; // of its files
    char *title, *x_label, *y_label;
    FigureKind kind;
    bool log_x, log_y;
    bool one_bar_per_category; // whatever its series
    Index panels, series, categories;
    SeriesStyle *styles; // for each series
    Mark *marks;
    size_t count;
} Plot;

size_t plot_series(Plot *plot, const char *name, SeriesStyle style);
bool plot_can_show(const Plot *plot, double x, double y);
// Leaves out a mark that has no value, or none that the axes can show.
void plot_add(Plot *plot, Mark mark);
// By panel, series and x. Returns false if two marks have all three in common.
bool plot_sort(Plot *plot);
void plot_free(Plot *plot);
