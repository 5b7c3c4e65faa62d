// The figures and headline numbers that a benchmark asks a report for. The report lays a figure
// out, pages it if it is too large, and computes its caption.
#pragma once

#include <stdbool.h>

typedef enum {
    FIGURE_LINES,
    FIGURE_BARS, // with log_y they become dots, since a bar's length would mean nothing
    FIGURE_HEAT_MAP,
    FIGURE_SCATTER,
    FIGURE_DOTS,
    FIGURE_TABLE, // x gives its rows, series its columns, and y may list several metrics
} FigureKind;

// Rows that belong side by side, as a panel of their own. A row may be in several groups.
typedef struct {
    const char *title, *where;
} FigureGroup;

typedef struct {
    const char *name, *title;
    FigureKind kind;
    const char *where;  // the rows it shows, as "op=load width=4,8"; NULL for all
    const char *x, *y;  // an axis (for a scatter, a metric) and a metric
    const char *series; // an axis with a line, or a heat map's row, for each value
    const char *panels; // an axis with a panel for each value
    const char *model;  // a metric that predicts y, drawn behind it
    bool log_x, log_y;
    const FigureGroup *groups; // in place of panels; it ends with a row that has no title
    // As "stride=1": each y is divided by that of the row which has this value and is otherwise the
    // same. `y_title` then says what the ratio is.
    const char *relative_to, *y_title;
    bool mark_best;         // marks the best series at each x
    const char *references; // rows that are shown but do not compete, as "strategy=read"
    // For a figure that only --published draws: the rows of published.csv to put beside the runs,
    // and the one row of each GPU that they are divided by.
    const char *published, *published_unit;
} Figure;

// One number for the top of a report: the median of a metric over some rows. Its title says whether
// it is a latency or a throughput.
typedef struct {
    const char *title, *metric, *where;
    const char *published; // the rows of published.csv that measure the same, if any
} Headline;
