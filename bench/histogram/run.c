#include "bench/histogram/spec.h"

#include "bench/histogram/run_input.h"
#include "bench/histogram/run_plan.h"

typedef struct {
    Strategy strategy;
    HistogramJob job;
    bool shrunk;
    const uint32_t *expected;
} State;

static bool plan(const Point *point, const DeviceLimits *device, void *opaque, Error *why_not) {
    State *state = opaque;
    HistogramJob *job = &state->job;
    const char *key = point->benchmark->axes[KEY].choices[point->value[KEY]];
    job->key_bytes = 1 << point->value[KEY];
    job->bins = (uint32_t)point->value[BINS];
    if (job->key_bytes < 4 && job->bins > 1U << 8 * job->key_bytes)
        return FAIL(why_not, "%s keys reach only %u bins", key, 1U << 8 * job->key_bytes);
    // One rule for all strategies keeps them comparable.
    int64_t bytes = point->value[BYTES];
    for (; !input_fits(device, bytes); bytes /= 2)
        state->shrunk = true;
    if (bytes < job->key_bytes || bytes / job->key_bytes > UINT32_MAX)
        return FAIL(why_not, "32-bit bins count from 1 to 2^32 - 1 keys");
    job->count = (uint32_t)(bytes / job->key_bytes);
    state->strategy = (Strategy)point->value[STRATEGY];
    if (state->strategy == STRATEGY_AUTO)
        state->strategy = choose_strategy(job, device);
    return shape_strategy(state->strategy, job, device, why_not);
}

static size_t output_words(const State *state) {
    return state->strategy == STRATEGY_READ ? (size_t)state->job.blocks * (FULL_BLOCK / WARP)
                                            : state->job.bins;
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    HistogramJob *job = &state->job;
    trial->counted_units = (double)job->count / WARP;
    trial->cold_cache = needs_cold_cache(trial->device, (int64_t)job->count * job->key_bytes);
    if (state->shrunk)
        trial_flag(trial, FLAG_SHRUNK);
    if (!histogram_load_keys(trial, trial->point->text[DATA], job, &state->expected) ||
        !(job->counts = trial_output(trial, output_words(state) * sizeof *job->counts)))
        return false;
    if (state->strategy == STRATEGY_CUB &&
        !trial_cuda(trial, histogram_cub_scratch(job, &job->scratch_bytes)))
        return false;
    job->scratch = job->scratch_bytes ? trial_buffer(trial, job->scratch_bytes) : NULL;
    return job->scratch || !job->scratch_bytes;
}

static bool launch(Trial *trial) {
    const State *state = trial->state;
    return trial_cuda(trial, strategy_launcher(state->strategy)(&state->job));
}

static bool check(Trial *trial) {
    const State *state = trial->state;
    if (state->strategy != STRATEGY_READ)
        return trial_expect(trial, state->job.counts, state->expected, state->job.bins, 1);
    uint32_t sum = 0;
    for (uint32_t bin = 0; bin < state->job.bins; bin++)
        sum += bin * state->expected[bin];
    return trial_expect_sum(trial, state->job.counts, output_words(state), sum);
}

static bool conclude(Trial *trial, const Timing *timing) {
    const State *state = trial->state;
    double *values = trial->result->metrics;
    trial_report(trial, GB_PER_S,
                 gb_per_second((double)state->job.count * state->job.key_bytes, timing),
                 timing->microseconds);
    values[BYTES_PER_CLOCK] = per_clock_and_sm(values[GB_PER_S], trial, timing);
    values[KEYS] = state->job.count;
    values[KERNEL] = state->strategy;
    return true;
}

const Runner histogram_runner = {
    .state_bytes = sizeof(State),
    .cache_bytes = sizeof(LastInput),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .free_cache = histogram_free_input,
};
