#include "bench/staging/spec.h"

#include "bench/support/run.h"

#include <string.h>

enum { TILES = 16384 };

// The stencil is linear, so the words' sums by place in a block are all that the check needs.
typedef struct {
    uint32_t seed;
    int tiles;
    uint32_t sums[STAGING_THREADS + STAGING_MAX_REUSE];
} Input;

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    StagingJob *job = state;
    *job = (StagingJob){.method = (StagingMethod)point->value[METHOD],
                        .reuse = (int)point->value[REUSE]};
    return (job->method != STAGING_CP_ASYNC || needs_arch(device, 80, "cp.async", why_not)) &&
           (job->method != STAGING_BULK || needs_arch(device, 90, "a bulk copy", why_not));
}

static void sum_input(Input *input, int tiles, uint32_t seed) {
    if (input->tiles == tiles && input->seed == seed)
        return;
    memset(input, 0, sizeof *input);
    input->tiles = tiles;
    input->seed = seed;
    for (uint32_t row = 0; row < (uint32_t)tiles * STAGING_TILE_WORDS; row += STAGING_THREADS)
        for (uint32_t place = 0; place < COUNT_OF(input->sums); place++)
            input->sums[place] += seeded_word(row + place, seed);
}

static double input_words(const StagingJob *job) {
    return (double)job->tiles * STAGING_TILE_WORDS;
}

static bool set_up(Trial *trial) {
    StagingJob *job = trial->state;
    job->tiles = trial_repeats(trial, TILES);
    Input *input = trial->cache;
    sum_input(input, job->tiles, (uint32_t)trial->seed);
    trial->counted_units = input_words(job) / WARP;
    trial->cold_cache = needs_cold_cache(trial->device, 4 * (int64_t)input_words(job));
    const size_t count = (size_t)input_words(job) + STAGING_MAX_REUSE;
    uint32_t *words = trial_buffer(trial, count * sizeof *words);
    int blocks_per_sm = 1;
    if (!words || !trial_cuda(trial, staging_blocks_per_sm(job, &blocks_per_sm)))
        return false;
    job->blocks = blocks_per_sm * trial->device->sms;
    job->words = words;
    job->out = trial_output(trial, (size_t)job->blocks * STAGING_THREADS * sizeof *job->out);
    return job->out && trial_cuda(trial, fill_launch(words, count, input->seed, ~0U));
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, staging_launch(trial->state));
}

static bool check(Trial *trial) {
    const StagingJob *job = trial->state;
    const Input *input = trial->cache;
    const uint32_t *out =
        trial_fetch(trial, job->out, (size_t)job->blocks * STAGING_THREADS * sizeof *out);
    for (int thread = 0; out && thread < STAGING_THREADS; thread++) {
        uint32_t actual = 0;
        uint32_t expected = 0;
        for (int block = 0; block < job->blocks; block++)
            actual += out[block * STAGING_THREADS + thread];
        for (int r = 0; r < job->reuse; r++)
            expected += input->sums[thread + r] * (uint32_t)(2 * r + 1);
        if (actual != expected)
            return TRIAL_FAIL(trial, STATUS_WRONG, "thread %d sums to %u, expected %u", thread,
                              actual, expected);
    }
    return out != NULL;
}

static bool conclude(Trial *trial, const Timing *timing) {
    const StagingJob *job = trial->state;
    double *values = trial->result->metrics;
    trial_report(trial, GB_PER_S, gb_per_second(4 * input_words(job), timing),
                 timing->microseconds);
    values[CYCLES] = 4 * WARP / per_clock_and_sm(values[GB_PER_S], trial, timing) / job->reuse;
    return true;
}

const Runner staging_runner = {
    .state_bytes = sizeof(StagingJob),
    .cache_bytes = sizeof(Input),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
