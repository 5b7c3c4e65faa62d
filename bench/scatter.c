// Items add a count and several floating-point fields to their groups' totals; one in eight is
// filtered out. Timed from clearing the totals to the last merge.
#include "kernels/scatter.h"
#include "bench/benchmarks.h"
#include "bench/support/distribution.h"

#include <float.h>
#include <string.h>

enum { TYPE, FIELDS, GROUPS, DATA, ITEMS_A_THREAD, STRATEGY };
enum { RATE, SHARED_BYTES, RELATIVE_ERROR, INSTRUCTIONS };
// Not a multiple of any block's share, so the last block always has idle threads.
enum { ITEMS = (1 << 22) - 37, MAX_GROUPS = 16384, FILTERED_ONE_IN = 8 };

static const Axis axes[] = {
    [TYPE] = {"type", "of the fields", AXIS_CHOICE, .choices = WORDS("f32", "f64"), .quick = "f64"},
    [FIELDS] = {"fields", "values an item, beside its count", AXIS_NUMBER, 1, SCATTER_MAX_FIELDS,
                .quick = "6"},
    [GROUPS] = {"groups", "sets of totals", AXIS_NUMBER, 1, MAX_GROUPS, .quick = "16,1Ki,16Ki",
                .full = "16..16Ki*4"},
    [DATA] = {"data", "how items fall into groups", AXIS_CHOICE, .choices = distribution_names,
              .quick = "uniform", .full = "uniform,zipf,sorted"},
    [ITEMS_A_THREAD] = {"items", "items a thread: more of them pay for a block's clear and merge",
                        AXIS_NUMBER, 1, 256, .quick = "16"},
    [STRATEGY] = {"strategy", "global or shared atomics, alone or after a reduction in the warp",
                  AXIS_CHOICE, .choices = WORDS("global", "shared", "warp", "warp_shared"),
                  .quick = "global,shared,warp,warp_shared"},
    {0},
};

static const Metric metrics[] = {
    [RATE] = {"items_per_ns", "items/ns", "filtered ones included", BETTER_HIGHER,
              .basis = BASIS_GPU},
    [SHARED_BYTES] = {"shared_bytes", "bytes", "a block; over 49,152 it takes opt-in"},
    [RELATIVE_ERROR] = {"relative_error", "", "the largest, against a double-precision sum"},
    [INSTRUCTIONS] = {"instructions", "instructions", "counted, for 32 items", BETTER_LOWER,
                      INSTRUCTIONS_COUNTER},
    {0},
};

static const Figure figures[] = {
    {"groups", "Scattering a count and six doubles, by groups", FIGURE_LINES,
     "type=f64 fields=6 items=16", "groups", "items_per_ns", "strategy", "data", .log_x = true,
     .log_y = true},
    {"floats", "Scattering a count and one float, by groups", FIGURE_LINES,
     "type=f32 fields=1 items=16", "groups", "items_per_ns", "strategy", "data", .log_x = true,
     .log_y = true},
    {"items", "1,024 groups of six doubles, by items a thread", FIGURE_LINES,
     "type=f64 fields=6 groups=1024", "items", "items_per_ns", "strategy", "data", .log_x = true,
     .log_y = true},
    {0},
};

// The last axes leave the input as it is, so it is kept.
static struct {
    int64_t identity[5];
    uint32_t *group_of;
    uint32_t counts[MAX_GROUPS];
    double sums[SCATTER_MAX_FIELDS][MAX_GROUPS];
} input;

static double estimate(const Point *point) {
    return 0.01 + 0.005 * (double)point->value[FIELDS];
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    ScatterJob *job = state;
    *job = (ScatterJob){.strategy = (ScatterStrategy)point->value[STRATEGY],
                        .value_bytes = 4 << point->value[TYPE],
                        .fields = (int)point->value[FIELDS],
                        .groups = (uint32_t)point->value[GROUPS],
                        .items_a_thread = (int)point->value[ITEMS_A_THREAD]};
    return (job->strategy < SCATTER_WARP ||
            needs_arch(device, 70, "matching groups across a warp", why_not)) &&
           (!scatter_uses_shared(job->strategy) ||
            fits_block(device, (int64_t)scatter_total_bytes(job), why_not));
}

static void make_input(const ScatterJob *job, Distribution distribution, uint64_t seed) {
    const int64_t identity[] = {job->items, job->fields, job->groups, distribution, (int64_t)seed};
    if (memcmp(identity, input.identity, sizeof identity) == 0)
        return;
    memcpy(input.identity, identity, sizeof identity);
    memset(input.counts, 0, sizeof input.counts);
    memset(input.sums, 0, sizeof input.sums);
    input.group_of = reallocate(input.group_of, job->items, sizeof *input.group_of);
    draw_keys(distribution, job->groups, seed, input.group_of, job->items);
    for (uint32_t item = 0; item < job->items; item++) {
        const uint32_t group = input.group_of[item];
        if (seeded_word(item, ~(uint32_t)seed) % FILTERED_ONE_IN == 0) {
            input.group_of[item] = SCATTER_FILTERED;
            continue;
        }
        input.counts[group]++;
        for (uint32_t field = 0; field < (uint32_t)job->fields; field++)
            input.sums[field][group] += scatter_value(field * job->items + item, (uint32_t)seed);
    }
}

static bool set_up(Trial *trial) {
    ScatterJob *job = trial->state;
    job->items = (uint32_t)trial_repeats(trial, ITEMS);
    make_input(job, (Distribution)trial->point->value[DATA], trial->seed);
    trial->counted_units = (double)job->items / WARP;
    trial->cold_cache = true;
    job->group_of = trial_upload(trial, input.group_of, job->items * sizeof *input.group_of);
    job->values = trial_buffer(trial, job->items * (size_t)job->fields * (size_t)job->value_bytes);
    job->totals = trial_output(trial, scatter_total_bytes(job));
    return job->totals && trial_cuda(trial, scatter_fill_launch(job, (uint32_t)trial->seed));
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, scatter_launch(trial->state));
}

// The order of the additions is not fixed. Rounding n of them moves a sum by about sqrt(n)
// half-ulps, so twice epsilon times sqrt(n) is allowed. Counts are exact.
static bool check(Trial *trial) {
    const ScatterJob *job = trial->state;
    const size_t sum_count = (size_t)job->fields * job->groups;
    const char *counts = (const char *)job->totals + sum_count * (size_t)job->value_bytes;
    const void *sums = NULL;
    if (!trial_expect(trial, (const uint32_t *)counts, input.counts, job->groups, 1) ||
        !(sums = trial_fetch(trial, job->totals, sum_count * (size_t)job->value_bytes)))
        return false;
    const double epsilon = job->value_bytes == 4 ? FLT_EPSILON : DBL_EPSILON;
    double worst = 0;
    for (size_t i = 0; i < sum_count; i++) {
        const size_t group = i % job->groups;
        const double expected = input.sums[i / job->groups][group];
        const double actual =
            job->value_bytes == 4 ? ((const float *)sums)[i] : ((const double *)sums)[i];
        if (!(fabs(actual - expected) <= 2 * epsilon * sqrt(input.counts[group]) * expected))
            return TRIAL_FAIL(trial, STATUS_WRONG, "field %zu of group %zu is %.9g, expected %.9g",
                              i / job->groups, group, actual, expected);
        worst = expected > 0 ? fmax(worst, fabs(actual / expected - 1)) : worst;
    }
    trial->result->metrics[RELATIVE_ERROR] = worst;
    return true;
}

static bool conclude(Trial *trial, const Timing *timing) {
    const ScatterJob *job = trial->state;
    double *values = trial->result->metrics;
    trial_report(trial, RATE, job->items / timing->microseconds.median / 1e3, timing->microseconds);
    values[SHARED_BYTES] =
        scatter_uses_shared(job->strategy) ? (double)scatter_total_bytes(job) : 0;
    return true;
}

static void describe_winner(const Table *rows, const char *where, const char *what, Text *lines) {
    const Span all = metric_span(rows, "items_per_ns", "%s", where);
    const Span global = metric_span(rows, "items_per_ns", "%s strategy=global", where);
    if (all.count > 1 && global.count)
        text_add(lines, "%s: %s wins with %.1f items/ns, %.1f times plain global atomics.\n", what,
                 table_text(rows, all.most_row, "strategy"), all.most, all.most / global.most);
}

static void findings(const Table *rows, Text *lines) {
    describe_winner(rows, "type=f64 fields=6 groups=16 data=uniform items=16",
                    "16 groups of six doubles", lines);
    describe_winner(rows, "type=f64 fields=6 groups=1024 data=uniform items=16", "1,024 groups",
                    lines);
    describe_winner(rows, "type=f64 fields=6 groups=1024 data=uniform items=1",
                    "1,024 groups, one item a thread", lines);
    describe_winner(rows, "type=f64 fields=6 groups=1024 data=sorted items=16",
                    "1,024 groups, sorted", lines);
    describe_winner(rows, "type=f64 fields=6 groups=16384 data=uniform items=16", "16,384 groups",
                    lines);
    describe_winner(rows, "type=f32 fields=1 groups=16384 data=uniform items=1",
                    "16,384 groups of one float, one item a thread", lines);
}

const Benchmark scatter_benchmark = {
    .name = "scatter",
    .question =
        "Adding items to their groups' totals: global atomics, shared bins or a warp reduction?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .grids = {[PRESET_FULL] =
                  WORDS("type=f64 fields=6", "groups=1Ki items=1..64*2",
                        "type=f32 fields=1 items=1,16", "type=f32 fields=3 data=uniform")},
    .state_bytes = sizeof(ScatterJob),
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
