#include "bench/scatter/spec.h"

#include "bench/support/distribution.h"
#include "bench/support/run.h"

#include <float.h>
#include <string.h>

// Trial.cache: the last axes leave the input as it is.
typedef struct {
    int64_t identity[5];
    uint32_t *group_of;
    uint32_t counts[MAX_GROUPS];
    double sums[SCATTER_MAX_FIELDS][MAX_GROUPS];
} Input;

static void free_cache(void *cache) {
    free(((Input *)cache)->group_of);
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    ScatterJob *job = state;
    *job = (ScatterJob){.strategy = (ScatterStrategy)point->value[STRATEGY],
                        .value_bytes = point->value[TYPE] == FIELD_F64 ? 8 : 4,
                        .fields = (int)point->value[FIELDS],
                        .groups = (uint32_t)point->value[GROUPS],
                        .items_per_thread = (int)point->value[ITEMS_PER_THREAD]};
    return (job->strategy < SCATTER_WARP ||
            needs_arch(device, 70, "matching groups across a warp", why_not)) &&
           (!scatter_uses_shared(job->strategy) ||
            fits_block(device, (int64_t)scatter_total_bytes(job), why_not));
}

static void make_input(Input *input, const ScatterJob *job, Distribution distribution,
                       uint64_t seed) {
    const int64_t identity[] = {job->items, job->fields, job->groups, distribution, (int64_t)seed};
    if (memcmp(identity, input->identity, sizeof identity) == 0)
        return;
    memcpy(input->identity, identity, sizeof identity);
    memset(input->counts, 0, sizeof input->counts);
    memset(input->sums, 0, sizeof input->sums);
    input->group_of = reallocate(input->group_of, job->items, sizeof *input->group_of);
    draw_keys(distribution, job->groups, seed, input->group_of, job->items);
    for (uint32_t item = 0; item < job->items; item++) {
        const uint32_t group = input->group_of[item];
        if (seeded_word(item, ~(uint32_t)seed) % FILTERED_ONE_IN == 0) {
            input->group_of[item] = SCATTER_FILTERED;
            continue;
        }
        input->counts[group]++;
        for (uint32_t field = 0; field < (uint32_t)job->fields; field++)
            input->sums[field][group] += scatter_value(field * job->items + item, (uint32_t)seed);
    }
}

static bool set_up(Trial *trial) {
    ScatterJob *job = trial->state;
    job->items = (uint32_t)trial_repeats(trial, ITEMS);
    Input *input = trial->cache;
    make_input(input, job, (Distribution)trial->point->value[DATA], trial->seed);
    trial->counted_units = (double)job->items / WARP;
    trial->cold_cache = true;
    job->group_of = trial_upload(trial, input->group_of, job->items * sizeof *input->group_of);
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
    const Input *input = trial->cache;
    const size_t sum_count = (size_t)job->fields * job->groups;
    const char *counts = (const char *)job->totals + sum_count * (size_t)job->value_bytes;
    const void *sums = NULL;
    if (!trial_expect(trial, (const uint32_t *)counts, input->counts, job->groups, 1) ||
        !(sums = trial_fetch(trial, job->totals, sum_count * (size_t)job->value_bytes)))
        return false;
    const double epsilon = job->value_bytes == 4 ? FLT_EPSILON : DBL_EPSILON;
    double worst = 0;
    for (size_t i = 0; i < sum_count; i++) {
        const size_t group = i % job->groups;
        const double expected = input->sums[i / job->groups][group];
        const double actual =
            job->value_bytes == 4 ? ((const float *)sums)[i] : ((const double *)sums)[i];
        if (!(fabs(actual - expected) <= 2 * epsilon * sqrt(input->counts[group]) * expected))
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

const Runner scatter_runner = {
    .state_bytes = sizeof(ScatterJob),
    .cache_bytes = sizeof(Input),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .free_cache = free_cache,
};
