#include "harness/report/plot.h"

#include "harness/base/memory.h"

#include <stdlib.h>

size_t plot_series(Plot *plot, const char *name, SeriesStyle style) {
    size_t known = plot->series.count;
    const size_t series = index_add(&plot->series, name);
    if (series == known)
        APPEND(plot->styles, known, style);
    return series;
}

void plot_add(Plot *plot, Mark mark) {
    if (plot_can_show(plot, mark.x, mark.y))
        APPEND(plot->marks, plot->count, mark);
}

bool plot_can_show(const Plot *plot, double x, double y) {
    const double largest = 1e15;
    const double least = 1e-9;
    return x >= (plot->log_x ? 1 : 0) && x < largest && y >= (plot->log_y ? least : 0) &&
           y < largest;
}

static int compare_marks(const void *left, const void *right) {
    const Mark *a = left;
    const Mark *b = right;
    if (a->panel != b->panel)
        return a->panel < b->panel ? -1 : 1;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    return (a->x > b->x) - (a->x < b->x);
}

bool plot_sort(Plot *plot) {
    if (plot->count)
        qsort(plot->marks, plot->count, sizeof *plot->marks, compare_marks);
    for (size_t i = 1; i < plot->count; i++)
        if (compare_marks(&plot->marks[i - 1], &plot->marks[i]) == 0)
            return false;
    return true;
}

void plot_free(Plot *plot) {
    free(plot->name);
    free(plot->title);
    free(plot->x_label);
    free(plot->y_label);
    index_free(&plot->panels);
    index_free(&plot->series);
    index_free(&plot->categories);
    free(plot->styles);
    free(plot->marks);
    *plot = (Plot){0};
}
