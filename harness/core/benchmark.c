#include "harness/core/benchmark.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const char *const preset_names[] = {"quick", "full", NULL};

int axis_count(const Benchmark *benchmark) {
    int count = 0;
    while (benchmark->axes[count].name)
        count++;
    return count;
}

int metric_count(const Benchmark *benchmark) {
    int count = 0;
    while (benchmark->metrics[count].name)
        count++;
    return count;
}

const Axis *find_axis(const Benchmark *benchmark, const char *name) {
    for (const Axis *axis = benchmark->axes; axis->name; axis++)
        if (strcasecmp(axis->name, name) == 0)
            return axis;
    return NULL;
}

const Metric *find_metric(const Benchmark *benchmark, const char *name) {
    for (const Metric *metric = benchmark->metrics; metric->name; metric++)
        if (strcasecmp(metric->name, name) == 0)
            return metric;
    return NULL;
}

const char *axis_preset(const Axis *axis, Preset preset) {
    return preset == PRESET_FULL && axis->full ? axis->full : axis->quick;
}

bool find_benchmark(Catalog catalog, const char *name, const Benchmark **benchmark, Error *error) {
    for (Catalog entry = catalog; *entry; entry++)
        if (strcasecmp((*entry)->name, name) == 0) {
            *benchmark = *entry;
            return true;
        }
    Text names = {0};
    for (Catalog entry = catalog; *entry; entry++)
        text_add_item(&names, ", ", (*entry)->name);
    error_set(error, "unknown benchmark '%.80s'; choose from %s", name, text_string(&names));
    text_free(&names);
    return false;
}

void point_add_value(Text *text, const Point *point, int axis) {
    const Axis *described = &point->benchmark->axes[axis];
    if (described->kind == AXIS_NUMBER)
        text_add(text, "%" PRId64, point->value[axis]);
    else if (described->kind == AXIS_CHOICE)
        text_add(text, "%s", described->choices[point->value[axis]]);
    else
        text_add(text, "%s", point->text[axis]);
}

void point_describe(Text *text, const Point *point) {
    text_add(text, "%s", point->benchmark->name);
    for (int i = 0; point->benchmark->axes[i].name; i++) {
        const Axis *axis = &point->benchmark->axes[i];
        const bool quoted = axis->kind == AXIS_TEXT && strpbrk(point->text[i], " \t#");
        text_add(text, " %s=%s", axis->name, quoted ? "\"" : "");
        point_add_value(text, point, i);
        text_add(text, "%s", quoted ? "\"" : "");
    }
}

double point_estimate(const Point *point) {
    const double typical_seconds = 0.006;
    return typical_seconds + (point->benchmark->estimate ? point->benchmark->estimate(point) : 0);
}
