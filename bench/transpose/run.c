#include "bench/transpose/spec.h"

#include "bench/support/run.h"

static size_t matrix_bytes(const TransposeJob *job) {
    return (size_t)job->rows * job->cols * (size_t)job->element_bytes;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    (void)why_not;
    TransposeJob *job = state;
    *job = (TransposeJob){.variant = (TransposeVariant)point->value[VARIANT],
                          .element_bytes = (int)point->value[ELEMENT],
                          .rows = (uint32_t)point->value[ROWS],
                          .cols = (uint32_t)point->value[COLS]};
    while (job->rows > 1 && !input_fits(device, (int64_t)matrix_bytes(job)))
        job->rows /= 2;
    return true;
}

static bool set_up(Trial *trial) {
    TransposeJob *job = trial->state;
    if (job->rows != trial->point->value[ROWS])
        trial_shrunk(trial, ROWS, job->rows);
    job->seed = (uint32_t)trial->seed;
    job->rows = (uint32_t)trial_repeats(trial, (int)job->rows);
    trial->counted_units = (double)job->rows * job->cols / WARP;
    trial->cold_cache = needs_cold_cache(trial->device, (int64_t)matrix_bytes(job));
    job->in = trial_buffer(trial, matrix_bytes(job));
    job->out = trial_output(trial, matrix_bytes(job));
    job->mistakes = trial_output(trial, sizeof *job->mistakes);
    return job->mistakes && trial_cuda(trial, transpose_fill_launch(job));
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, transpose_launch(trial->state));
}

static bool check(Trial *trial) {
    const TransposeJob *job = trial->state;
    const uint32_t *mistakes = trial_cuda(trial, transpose_check_launch(job))
                                   ? trial_fetch(trial, job->mistakes, sizeof *mistakes)
                                   : NULL;
    return mistakes &&
           (*mistakes == 0 || TRIAL_FAIL(trial, STATUS_WRONG, "%u elements are wrong", *mistakes));
}

static bool conclude(Trial *trial, const Timing *timing) {
    double *values = trial->result->metrics;
    trial_report(trial, GB_PER_S, gb_per_second(2 * (double)matrix_bytes(trial->state), timing),
                 timing->microseconds);
    values[BYTES_PER_CLOCK] = per_clock_and_sm(values[GB_PER_S], trial, timing);
    return true;
}

const Runner transpose_runner = {
    .state_bytes = sizeof(TransposeJob),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
