#include "harness/report/published.h"

#include "harness/base/memory.h"
#include "harness/report/figures.h"
#include "harness/results/csv.h"
#include "harness/results/query.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// results/published.csv, compiled in by the build.
extern const unsigned char published_csv[];

bool published_read(Table *published, Error *error) {
    return csv_parse((const char *)published_csv, "published.csv", "quantity", CSV_TYPED, published,
                     error);
}

bool published_matches(const Table *published, size_t row, const char *where) {
    static const Axis columns[] = {
        {.name = "quantity", .kind = AXIS_TEXT}, {.name = "width", .kind = AXIS_TEXT},
        {.name = "index", .kind = AXIS_TEXT},    {.name = "gpu", .kind = AXIS_TEXT},
        {.name = "arch", .kind = AXIS_TEXT},     {0}};
    static const Benchmark file = {.name = "published.csv", .axes = columns};
    Selection selection = select_rows(&file, where);
    const bool matches = selection_matches(&selection, published, row);
    selection_free(&selection);
    return matches;
}

static void add_bar(Plot *plot, const char *name, size_t series, double value) {
    plot_add(plot, (Mark){0, series, (double)index_add(&plot->categories, name), value, NAN, NAN});
}

Plot published_headline_plot(const Table *published, const Runs *runs, size_t sheet,
                             size_t number) {
    const Benchmark *benchmark = runs->runs[0].sheets[sheet].benchmark;
    const Headline *headline = &benchmark->headlines[number];
    Plot plot = {.name = format_string("%s-published%zu", benchmark->name, number + 1),
                 .title = format_string("%s; methods differ", headline->title),
                 .x_label = copy_string(""),
                 .y_label = metric_label(find_metric(benchmark, headline->metric)),
                 .kind = FIGURE_BARS,
                 .one_bar_per_category = true};
    index_add(&plot.panels, "");
    for (size_t run = 0; run < runs->count; run++) {
        const char *name = runs->runs[run].name;
        const Span span =
            metric_span(&runs->runs[run].sheets[sheet], headline->metric, "%s", headline->where);
        if (span.count)
            add_bar(&plot, name, plot_series(&plot, name, (SeriesStyle){SERIES_RUN, run}),
                    span.median);
    }
    for (size_t row = 0; row < table_rows(published); row++)
        if (published_matches(published, row, headline->published)) {
            char *name = format_string("%s, %s", table_text(published, row, "gpu"),
                                       table_text(published, row, "arch"));
            add_bar(&plot, name,
                    plot_series(&plot, "published by others", (SeriesStyle){SERIES_PUBLISHED, 0}),
                    table_number(published, row, "value"));
            free(name);
        }
    plot_sort(&plot);
    return plot;
}

static double unit_of(const Table *published, const char *gpu, const char *where) {
    for (size_t row = 0; row < table_rows(published); row++)
        if (published_matches(published, row, where) &&
            strcmp(table_text(published, row, "gpu"), gpu) == 0)
            return table_number(published, row, "value");
    return NAN;
}

void published_add_series(const Table *published, const Figure *figure, Plot *plot) {
    const size_t measured = plot->series.count;
    for (size_t row = 0; row < table_rows(published); row++) {
        const char *gpu = table_text(published, row, "gpu");
        size_t category = 0;
        if (!published_matches(published, row, figure->published) ||
            !index_find(&plot->categories, table_text(published, row, figure->x), &category))
            continue;
        char *name = format_string("%s, published ratio", gpu);
        const size_t series =
            plot_series(plot, name, (SeriesStyle){SERIES_PUBLISHED, plot->series.count - measured});
        plot_add(plot, (Mark){0, series, (double)category,
                              table_number(published, row, "value") /
                                  unit_of(published, gpu, figure->published_unit),
                              NAN, NAN});
        free(name);
    }
    plot_sort(plot);
}

Table published_sources(const Table *published) {
    static const char *const columns[] = {"gpu", "arch", "quantity", "method", "source"};
    Table sources = table_create("gpu,arch,quantity,method,source");
    Index seen = {0};
    for (size_t row = 0; row < table_rows(published); row++) {
        char *key = format_string("%s %s", table_text(published, row, "gpu"),
                                  table_text(published, row, "method"));
        if (index_add(&seen, key) == table_rows(&sources))
            for (size_t i = 0; i < COUNT_OF(columns); i++)
                table_add(&sources, "%s", table_text(published, row, columns[i]));
        free(key);
    }
    index_free(&seen);
    return sources;
}
