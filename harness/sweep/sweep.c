#include "harness/sweep/sweep.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/sweep/words.h"

#include <stdlib.h>
#include <string.h>

// Repeats cost time too, so they count towards a limit of their own.
enum { MAX_EXPANDED = 4 * MAX_POINTS, MAX_SWEEP_TEXT_BYTES = 64 << 20 };

static const char *keep_text(Sweep *sweep, const char *text) {
    const size_t number = index_add(&sweep->texts, text);
    return sweep->texts.keys[number];
}

static bool settle(Sweep *sweep, Point *point, Error *error) {
    Settling settling = {.seed = sweep->seed};

    const bool ok = !point->benchmark->settle || point->benchmark->settle(point, &settling);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        if (settling.rewritten[axis].length)
            point->text[axis] = keep_text(sweep, settling.rewritten[axis].bytes);
        text_free(&settling.rewritten[axis]);
    }
    if (!ok)
        error_set(error, "%s: %s", point->benchmark->name, settling.error.text);
    return ok;
}

static bool add_point(Sweep *sweep, Point point, Error *error) {
    if (!settle(sweep, &point, error))
        return false;
    Text description = {0};
    point_describe(&description, &point);
    sweep->described_bytes += description.length;
    if (index_add(&sweep->seen, description.bytes) == sweep->count)
        APPEND(sweep->points, sweep->count, point);
    text_free(&description);
    if (sweep->described_bytes > MAX_SWEEP_TEXT_BYTES)
        return FAIL(error, "written out, the sweep is over the limit of 64 MiB; split it");
    return sweep->count <= MAX_POINTS ||
           FAIL(error, "the sweep has more than the limit of %d points; split it", MAX_POINTS);
}

static bool add_product(Sweep *sweep, const Benchmark *benchmark, const Values *values, int axes,
                        Error *error) {
    double product = 1;
    for (int axis = 0; axis < axes; axis++)
        product *= (double)values[axis].count;
    if (product > MAX_POINTS || (double)sweep->expanded + product > MAX_EXPANDED)
        return FAIL(error, "%s: %.0f points take the sweep past the limit of %d; split it",
                    benchmark->name, product, MAX_POINTS);
    sweep->expanded += (size_t)product;
    // An odometer, whose last wheel turns fastest.
    size_t wheels[MAX_AXES] = {0};
    for (size_t number = 0; number < (size_t)product; number++) {
        Point point = {.benchmark = benchmark};
        for (int axis = 0; axis < axes; axis++) {
            point.value[axis] = values[axis].items[wheels[axis]];
            if (benchmark->axes[axis].kind == AXIS_TEXT)
                point.text[axis] = sweep->texts.keys[point.value[axis]];
        }
        if (!add_point(sweep, point, error))
            return false;
        for (int axis = axes - 1; axis >= 0 && ++wheels[axis] == values[axis].count; axis--)
            wheels[axis] = 0;
    }
    return true;
}

static bool assign(const Benchmark *benchmark, const char *word, const char **lists, Error *error) {
    const char *names[MAX_AXES + 1] = {0};
    for (int axis = 0; axis < axis_count(benchmark); axis++)
        names[axis] = benchmark->axes[axis].name;
    const int length = (int)strcspn(word, "=");
    char *name = format_string("%.*s", length, word);
    int axis = 0;
    const bool known = choose_word(names, name, "axis", &axis, error);
    free(name);
    if (!known)
        return false;
    if (lists[axis])
        return FAIL(error, "the axis '%s' is given twice; list its values once, with commas",
                    names[axis]);
    lists[axis] = word + length + 1;
    return true;
}

static bool add_grid(Sweep *sweep, const Benchmark *benchmark, const char *const *assignments,
                     size_t count, Error *error) {
    const char *lists[MAX_AXES] = {0};
    const int axes = axis_count(benchmark);
    Values values[MAX_AXES] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = assign(benchmark, assignments[i], lists, error);
    for (int i = 0; ok && i < axes; i++) {
        const Axis *axis = &benchmark->axes[i];
        ok = values_parse(axis, lists[i] ? lists[i] : axis_preset(axis, sweep->preset),
                          &sweep->texts, &values[i], error);
    }
    ok = (ok || FAIL_IN(error, "%s", benchmark->name)) &&
         add_product(sweep, benchmark, values, axes, error);
    for (int i = 0; i < MAX_AXES; i++)
        free(values[i].items);
    return ok;
}

static bool add_benchmark(Sweep *sweep, const Benchmark *benchmark, Error *error) {
    const char *const *grid = benchmark->grids[sweep->preset];
    if (!grid)
        return add_grid(sweep, benchmark, NULL, 0, error);
    bool ok = true;
    for (; ok && *grid; grid++) {
        Words words;
        ok = words_split(*grid, strlen(*grid), &words, error) &&
             add_grid(sweep, benchmark, words.items, words.count, error);
        words_free(&words);
    }
    return ok;
}

bool sweep_add_words(Sweep *sweep, const char *const *words, size_t count, Error *error) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        const Benchmark *benchmark = NULL;
        if (!find_benchmark(sweep->catalog, words[first], &benchmark, error))
            return strchr(words[first], '=') && FAIL_IN(error, "a benchmark comes before its axes");
        for (end = first + 1; end < count && strchr(words[end], '=');)
            end++;
        if (!(end == first + 1
                  ? add_benchmark(sweep, benchmark, error)
                  : add_grid(sweep, benchmark, &words[first + 1], end - first - 1, error)))
            return false;
    }
    return true;
}

bool sweep_add_lines(Sweep *sweep, const char *text, Error *error) {
    bool any = false;
    for (size_t line = 1; *text; line++) {
        const size_t length = strcspn(text, "\n");
        Words words = {0};
        const bool ok = (length <= MAX_LINE_BYTES ||
                         FAIL(error, "longer than the limit of %d bytes", MAX_LINE_BYTES)) &&
                        words_split(text, length, &words, error) &&
                        sweep_add_words(sweep, words.items, words.count, error);
        any |= words.count > 0;
        words_free(&words);
        if (!ok)
            return FAIL_IN(error, "line %zu", line);
        text += length + (text[length] == '\n');
    }
    return any || FAIL(error, "it names no benchmark; write lines like 'banks stride=1..33'");
}

bool sweep_add_file(Sweep *sweep, const char *path, Error *error) {
    Text text = {0};
    const bool ok =
        read_text_file(path, MAX_SWEEP_BYTES, &text, error) &&
        (sweep_add_lines(sweep, text_string(&text), error) || FAIL_IN(error, "%s", path));
    text_free(&text);
    return ok;
}

bool sweep_add_preset(Sweep *sweep, Error *error) {
    for (Catalog entry = sweep->catalog; *entry; entry++)
        if (!(*entry)->only_when_named && !add_benchmark(sweep, *entry, error))
            return false;
    return true;
}

uint64_t sweep_hash(const Sweep *sweep) {
    uint64_t hash = HASH_START ^ sweep->seed;
    for (size_t i = 0; i < sweep->seen.count; i++)
        hash = hash_string(hash, sweep->seen.keys[i]);
    return hash;
}

void sweep_keep_shard(Sweep *sweep, size_t shard, size_t shards) {
    size_t kept = 0;
    for (size_t i = shard - 1; i < sweep->count; i += shards)
        sweep->points[kept++] = sweep->points[i];
    sweep->count = kept;
}

double estimate_seconds(const Point *points, size_t count) {
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds += point_estimate(&points[i]);
    return seconds;
}

void sweep_free(Sweep *sweep) {
    free(sweep->points);
    index_free(&sweep->texts);
    index_free(&sweep->seen);
}
