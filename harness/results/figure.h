// The figures and headline numbers that a benchmark asks a report for.
#pragma once

#include <stdbool.h>

typedef enum { FIGURE_LINES, FIGURE_BARS, FIGURE_HEAT_MAP, FIGURE_SCATTER } FigureKind;

typedef struct {
    const char *name, *title;
    FigureKind kind;
    const char *where;  // the rows it shows, as "op=load width=4,8"; NULL for all
    const char *x, *y;  // an axis (for a scatter, a metric) and a metric
    const char *series; // an axis with a line, or a heat map's row, for each value
    const char *panels; // an axis with a panel for each value
    const char *model;  // a metric that predicts y, drawn behind it
    bool log_x, log_y;
    // For a figure that only --published draws: the rows of published.csv to put beside the runs,
    // and the one row of each GPU that they are divided by.
    const char *published, *published_unit;
} Figure;

// One number for the top of a report: the median of a metric over some rows.
typedef struct {
    const char *title, *metric, *where;
    const char *published; // the rows of published.csv that measure the same, if any
} Headline;
