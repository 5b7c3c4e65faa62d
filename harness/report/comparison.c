#include "harness/report/comparison.h"

#include "harness/base/memory.h"
#include "harness/report/summary.h"
#include "harness/results/query.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const verdict_names[] = {
    "same", "faster", "slower", "failed", "only in baseline", "only in run", NULL};

// A point's interval shows only the noise within one process. Between runs, memory placement and
// the launch path add some more, which these floors cover; docs/comparing.md has the evidence.
static const double least_noise = 0.03;
static const double launch_noise_microseconds = 1;
static const double margins_of_noise = 2;

typedef struct {
    const Run *run;
    const Table *rows;
    size_t row;
} Side;

static double number(Side side, const char *column) {
    return table_number(side.rows, side.row, column);
}

static double relative_margin(Side side, const Metric *metric) {
    const double margin = strcmp(metric->name, "time_us") == 0
                              ? (number(side, "time_us_hi") - number(side, "time_us_lo")) / 2
                              : number(side, margin_column(metric).name);
    return margin > 0 ? margin / number(side, metric->name) : 0;
}

static double sms(Side side) {
    const double count = strtod(info_value(&side.run->info, "sms"), NULL);
    return count > 0 ? count : NAN;
}

static void judge(Change *change, const Metric *metric, Side base, Side other) {
    const Basis basis = metric->basis;
    const double clock_gain = number(other, "sm_mhz") / number(base, "sm_mhz");
    const double hardware_gain =
        clock_gain * (basis == BASIS_GPU || basis == BASIS_SM_CLOCK ? sms(other) / sms(base) : 1);
    const bool in_cycles = basis == BASIS_SM_CLOCK || basis == BASIS_CLOCK;
    change->gain = metric->better == BETTER_HIGHER ? change->value / change->baseline
                                                   : change->baseline / change->value;
    change->absolute = in_cycles ? change->gain * hardware_gain : change->gain;
    change->per_clock = in_cycles ? change->gain : change->gain / hardware_gain;
    change->noise = fmax(least_noise, margins_of_noise * (relative_margin(base, metric) +
                                                          relative_margin(other, metric)));
    if (!in_cycles)
        change->noise = fmax(change->noise, launch_noise_microseconds / number(base, "time_us"));
    if (fabs(log(change->gain)) > log1p(change->noise))
        change->verdict = change->gain > 1 ? VERDICT_FASTER : VERDICT_SLOWER;
}

static void add_metric(Comparison *comparison, Change change, const Metric *metric, Side base,
                       Side other) {
    change.metric = metric->name;
    change.baseline = number(base, metric->name);
    change.value = number(other, metric->name);
    if (!(change.baseline > 0 && change.value > 0))
        return;
    judge(&change, metric, base, other);
    APPEND(comparison->changes, comparison->count, change);
}

static bool differs(const Run *a, const Run *b, const char *key) {
    return strcmp(info_value(&a->info, key), info_value(&b->info, key)) != 0;
}

static bool was_shrunk(Side side) {
    return strstr(table_text(side.rows, side.row, "flags"), flag_names[FLAG_SHRUNK]);
}

static void add_metrics(Comparison *comparison, Change change, const Benchmark *benchmark,
                        Side base, Side other) {
    static const Metric time = {"time_us", .better = BETTER_LOWER, .basis = BASIS_TIME};
    bool has_rate = false;
    change.leads = true;
    for (const Metric *metric = benchmark->metrics; metric->name; metric++)
        if (metric->basis) {
            add_metric(comparison, change, metric, base, other);
            has_rate |= metric->basis == BASIS_GPU;
            change.leads = false;
        }
    // Cycles cannot show a slower clock. Time can, where both runs did the same work.
    if (!has_rate && !differs(base.run, other.run, "gpu") && !was_shrunk(base) &&
        !was_shrunk(other))
        add_metric(comparison, change, &time, base, other);
}

static void add_lone(Comparison *comparison, Change change, Verdict verdict) {
    change.verdict = verdict;
    APPEND(comparison->changes, comparison->count, change);
}

static void compare_sheets(Comparison *comparison, const Runs *runs, size_t run, size_t sheet) {
    const Sheet *base = &runs->runs[0].sheets[sheet];
    const Sheet *other = &runs->runs[run].sheets[sheet];
    Change change = {run,         sheet,           .metric = "",     .baseline = NAN, .value = NAN,
                     .gain = NAN, .absolute = NAN, .per_clock = NAN, .noise = NAN};
    for (size_t row = 0, twin = 0; row < base->keys.count; row++) {
        change.point = base->keys.keys[row];
        if (row_status(base, row) != STATUS_OK)
            continue;
        if (!index_find(&other->keys, change.point, &twin) ||
            row_status(other, twin) == STATUS_SKIPPED)
            add_lone(comparison, change, VERDICT_ONLY_BASELINE);
        else if (row_status(other, twin) != STATUS_OK)
            add_lone(comparison, change, VERDICT_FAILED);
        else
            add_metrics(comparison, change, base->benchmark,
                        (Side){&runs->runs[0], &base->rows, row},
                        (Side){&runs->runs[run], &other->rows, twin});
    }
    for (size_t row = 0, twin = 0; row < other->keys.count; row++) {
        change.point = other->keys.keys[row];
        if (row_status(other, row) == STATUS_OK &&
            !(index_find(&base->keys, change.point, &twin) && row_status(base, twin) == STATUS_OK))
            add_lone(comparison, change, VERDICT_ONLY_RUN);
    }
}

static void warn_if_different(Comparison *comparison, const Run *base, const Run *other,
                              const char *key, const char *what) {
    if (differs(base, other, key))
        text_add(&comparison->warnings, "%s: %s in %s, and %s in %s.\n", what,
                 info_value(&base->info, key), base->name, info_value(&other->info, key),
                 other->name);
}

Comparison compare_runs(const Runs *runs) {
    Comparison comparison = {0};
    const Run *base = &runs->runs[0];
    for (size_t run = 1; run < runs->count; run++) {
        const Run *other = &runs->runs[run];
        warn_if_different(&comparison, base, other, "toolkit", "The toolkits differ");
        warn_if_different(&comparison, base, other, "kernels_hash", "The kernel sources differ");
        warn_if_different(&comparison, base, other, "seed", "The seeds, and so the inputs, differ");
        for (size_t sheet = 0; sheet < base->sheet_count; sheet++) {
            const char *name = base->sheets[sheet].benchmark->name;
            if (!same_version(base, other, sheet))
                text_add(&comparison.warnings,
                         "%s is not compared: %s and %s ran different versions of it.\n", name,
                         base->name, other->name);
            else
                compare_sheets(&comparison, runs, run, sheet);
        }
    }
    return comparison;
}

void comparison_free(Comparison *comparison) {
    free(comparison->changes);
    text_free(&comparison->warnings);
}
