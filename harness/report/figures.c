#include "harness/report/figures.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/results/query.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// More than these cannot be read; the title then says that some were left out.
enum { MAX_PANELS = 48, MAX_SERIES = 12, MAX_ROWS = 40, MAX_HEAT_COLUMNS = 260 };

typedef struct {
    const Table *table;
    size_t row, run;
    double rank; // what the picks are being sorted by
    size_t arrival;
} Pick;

typedef struct {
    const Runs *runs;
    const Benchmark *benchmark;
    const Figure *figure;
    Pick *picks;
    size_t count;
    bool splits[MAX_AXES]; // axes whose values go into a panel's title
    Plot plot;
    bool cut;
} Builder;

char *metric_label(const Metric *metric) {
    char *name = copy_string(metric->name);
    for (char *letter = name; *letter; letter++)
        *letter = *letter == '_' ? (char)' ' : *letter;
    // A rate's name only spells its unit out.
    if (strchr(metric->unit, '/') && strstr(name, " per ")) {
        free(name);
        return copy_string(metric->unit);
    }
    // The last word may be the unit again.
    char *last = strrchr(name, ' ');
    if (last && (strcmp(last + 1, "us") == 0 || strcmp(last + 1, "cycles") == 0))
        *last = '\0';
    char *label = strstr(name, metric->unit) ? copy_string(name)
                                             : format_string("%s (%s)", name, metric->unit);
    free(name);
    return label;
}

static double x_of(const Builder *builder, const Pick *pick) {
    const FigureKind kind = builder->figure->kind;
    return kind == FIGURE_LINES || kind == FIGURE_SCATTER
               ? table_number(pick->table, pick->row, builder->figure->x)
               : 1;
}

static void pick_rows(Builder *builder, size_t sheet) {
    const Figure *figure = builder->figure;
    const Plot axes = {.log_x = figure->log_x, .log_y = figure->log_y};
    Selection selection = select_rows(builder->benchmark, figure->where);
    for (size_t run = 0; run < builder->runs->count; run++) {
        const Sheet *rows = &builder->runs->runs[run].sheets[sheet];
        const Table *table = &rows->rows;
        for (size_t row = 0; row < table_rows(table); row++) {
            const Pick pick = {table, row, run, .arrival = builder->count};
            if (selection_matches(&selection, table, row) && row_status(rows, row) == STATUS_OK &&
                plot_can_show(&axes, x_of(builder, &pick), table_number(table, row, figure->y)))
                APPEND(builder->picks, builder->count, pick);
        }
    }
    selection_free(&selection);
}

static int compare_picks(const void *left, const void *right) {
    const Pick *a = left;
    const Pick *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

// Numbers go up, choices keep the descriptor's order, and the rest the order that they came in.
static void sort_picks(Builder *builder, const char *axis_name) {
    const Axis *axis = axis_name ? find_axis(builder->benchmark, axis_name) : NULL;
    for (Pick *pick = builder->picks; pick < builder->picks + builder->count; pick++) {
        pick->rank = 0;
        if (axis && axis->kind == AXIS_NUMBER)
            pick->rank = table_number(pick->table, pick->row, axis_name);
        else if (axis && axis->choices)
            pick->rank =
                (unsigned)find_word(axis->choices, table_text(pick->table, pick->row, axis_name));
    }
    qsort(builder->picks, builder->count, sizeof *builder->picks, compare_picks);
}

static void add_value(Text *out, const Builder *builder, const Pick *pick, const char *name) {
    const double number = table_number(pick->table, pick->row, name);
    if (find_axis(builder->benchmark, name)->kind == AXIS_NUMBER && fabs(number) < 1e15)
        text_add(out, "%s", format_size((int64_t)number).text);
    else
        text_add(out, "%s", table_text(pick->table, pick->row, name));
}

static void gather_values(Index *index, const Builder *builder, const char *name) {
    Text value = {0};
    for (size_t i = 0; i < builder->count; i++) {
        text_clear(&value);
        add_value(&value, builder, &builder->picks[i], name);
        index_add(index, text_string(&value));
    }
    text_free(&value);
}

static void list_values(Index *index, Builder *builder, const char *name) {
    sort_picks(builder, name);
    gather_values(index, builder, name);
}

static size_t panel_of(Builder *builder, const Pick *pick) {
    Text title = {0};
    // Where an axis takes the lines, each run needs a panel of its own.
    if (builder->figure->series)
        text_add(&title, "%s", builder->runs->runs[pick->run].name);
    for (int axis = 0; axis < axis_count(builder->benchmark); axis++)
        if (builder->splits[axis]) {
            text_add(&title, "%s%s=", title.length ? ", " : "",
                     builder->benchmark->axes[axis].name);
            add_value(&title, builder, pick, builder->benchmark->axes[axis].name);
        }
    size_t panel = MAX_PANELS;
    if (!index_find(&builder->plot.panels, text_string(&title), &panel) &&
        builder->plot.panels.count < MAX_PANELS)
        panel = index_add(&builder->plot.panels, text_string(&title));
    text_free(&title);
    return panel;
}

static void keep_first(Builder *builder, Index *index, size_t most) {
    if (index->count <= most)
        return;
    Index kept = {0};
    for (size_t i = 0; i < most; i++)
        index_add(&kept, index->keys[i]);
    index_free(index);
    *index = kept;
    builder->cut = true;
}

static bool find_value(const Index *index, const Builder *builder, const Pick *pick,
                       const char *name, size_t *number) {
    Text value = {0};
    add_value(&value, builder, pick, name);
    const bool found = index_find(index, text_string(&value), number);
    text_free(&value);
    return found;
}

static void add_mark(Builder *builder, const Pick *pick) {
    const Figure *figure = builder->figure;
    Plot *plot = &builder->plot;
    const Metric *metric = find_metric(builder->benchmark, figure->y);
    Mark mark = {.x = x_of(builder, pick),
                 .y = table_number(pick->table, pick->row, figure->y),
                 .margin = table_number(pick->table, pick->row, margin_column(metric).name),
                 .model =
                     figure->model ? table_number(pick->table, pick->row, figure->model) : NAN};
    size_t category = 0;
    if (plot->categories.count) {
        if (!find_value(&plot->categories, builder, pick, figure->x, &category))
            return;
        mark.x = (double)category;
    }
    if (figure->series
            ? !find_value(&plot->series, builder, pick, figure->series, &mark.series)
            : !index_find(&plot->series, builder->runs->runs[pick->run].name, &mark.series))
        return;
    mark.panel = panel_of(builder, pick);
    builder->cut |= mark.panel == MAX_PANELS;
    if (mark.panel < MAX_PANELS)
        plot_add(plot, mark);
}

static void add_series(Builder *builder) {
    const Figure *figure = builder->figure;
    Plot *plot = &builder->plot;
    if (!figure->series) {
        sort_picks(builder, NULL);
        for (const Pick *pick = builder->picks; pick < builder->picks + builder->count; pick++)
            plot_series(plot, builder->runs->runs[pick->run].name,
                        (SeriesStyle){SERIES_RUN, pick->run});
        return;
    }
    Index values = {0};
    list_values(&values, builder, figure->series);
    keep_first(builder, &values, figure->kind == FIGURE_HEAT_MAP ? MAX_ROWS : MAX_SERIES);
    for (size_t i = 0; i < values.count; i++)
        plot_series(plot, values.keys[i], (SeriesStyle){SERIES_VALUE, i});
    index_free(&values);
}

// Returns false if marks fall on each other.
static bool fill_plot(Builder *builder) {
    const Figure *figure = builder->figure;
    Plot *plot = &builder->plot;
    plot_free(plot);
    *plot = (Plot){.kind = figure->kind, .log_x = figure->log_x, .log_y = figure->log_y};
    if (figure->kind == FIGURE_BARS || figure->kind == FIGURE_HEAT_MAP) {
        list_values(&plot->categories, builder, figure->x);
        keep_first(builder, &plot->categories,
                   figure->kind == FIGURE_BARS ? MAX_ROWS : MAX_HEAT_COLUMNS);
    }
    add_series(builder);
    sort_picks(builder, figure->panels);
    for (size_t i = 0; i < builder->count; i++)
        add_mark(builder, &builder->picks[i]);
    return plot_sort(plot) || figure->kind == FIGURE_SCATTER;
}

static size_t distinct_values(const Builder *builder, const char *name) {
    Index values = {0};
    gather_values(&values, builder, name);
    const size_t count = values.count;
    index_free(&values);
    return count;
}

static bool names(const char *name, const Axis *axis) {
    return name && strcmp(name, axis->name) == 0;
}

static Plot finish_plot(Builder *builder) {
    const Figure *figure = builder->figure;
    const Benchmark *benchmark = builder->benchmark;
    for (int axis = 0; axis < axis_count(benchmark); axis++)
        builder->splits[axis] = names(figure->panels, &benchmark->axes[axis]);
    // The sweep varied an axis that the figure did not expect to vary: it gets panels too.
    if (!fill_plot(builder)) {
        for (int i = 0; i < axis_count(benchmark); i++) {
            const Axis *axis = &benchmark->axes[i];
            builder->splits[i] |= !names(figure->x, axis) && !names(figure->series, axis) &&
                                  distinct_values(builder, axis->name) > 1;
        }
        fill_plot(builder);
    }
    Plot *plot = &builder->plot;
    const Metric *x_metric = find_metric(benchmark, figure->x);
    plot->name = format_string("%s-%s", benchmark->name, figure->name);
    plot->title = format_string("%s%s", figure->title, builder->cut ? " (in part)" : "");
    plot->x_label = x_metric ? metric_label(x_metric) : copy_string(figure->x);
    char *label = metric_label(find_metric(benchmark, figure->y));
    plot->y_label = figure->kind == FIGURE_HEAT_MAP
                        ? format_string("colour: %s; rows: %s", label, figure->series)
                        : copy_string(label);
    free(label);
    return *plot;
}

Plot build_plot(const Runs *runs, size_t sheet, const Figure *figure) {
    Builder builder = {runs, runs->runs[0].sheets[sheet].benchmark, figure};
    pick_rows(&builder, sheet);
    // One x makes no line.
    const bool worthwhile = builder.count && (figure->kind == FIGURE_SCATTER ||
                                              distinct_values(&builder, figure->x) > 1);
    const Plot plot = worthwhile ? finish_plot(&builder) : (Plot){0};
    free(builder.picks);
    return plot;
}

Plot build_fallback_plot(const Runs *runs, size_t sheet) {
    const Benchmark *benchmark = runs->runs[0].sheets[sheet].benchmark;
    const Metric *metric = benchmark->metrics;
    while (metric->choices)
        metric++;
    metric = metric->name ? metric : common_metrics;
    Figure figure = {
        .name = "sweep", .title = benchmark->name, .kind = FIGURE_BARS, .y = metric->name};
    Builder builder = {runs, benchmark, &figure};
    pick_rows(&builder, sheet);
    size_t most = 0;
    for (const Axis *axis = benchmark->axes; axis->name; axis++) {
        const size_t count = distinct_values(&builder, axis->name);
        if (count > most) {
            most = count;
            figure.x = axis->name;
            figure.kind =
                axis->kind == AXIS_NUMBER && count > MAX_SERIES ? FIGURE_LINES : FIGURE_BARS;
        }
    }
    const Plot plot = most ? finish_plot(&builder) : (Plot){0};
    free(builder.picks);
    return plot;
}
