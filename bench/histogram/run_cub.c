// The baseline at its best: CUB is tried with integer and with float levels, and the faster is
// timed.
#include "bench/histogram/run.h"

// A longer launch can be timed well enough, and much sooner, by the host's clock.
static const double short_launch_seconds = 2e-3;

bool cub_launch(Trial *trial) {
    const HistogramState *state = trial->state;
    return trial_cuda(trial, histogram_cub_launch(&state->job, state->levels == LEVELS_FLOAT));
}

// CUB bins floats in single precision, so each key beside an edge may move to another bin.
bool cub_check(Trial *trial) {
    const HistogramState *state = trial->state;
    const Reference *reference = state->reference;
    const uint32_t bins = state->job.binning.bins;
    if (!reference->misrounded)
        return trial_expect(trial, state->job.counts, reference->counts, bins, 1);
    const uint32_t *counts = trial_fetch(trial, state->job.counts, bins * sizeof *counts);
    if (!counts)
        return false;
    int64_t gained = 0;
    int64_t lost = 0;
    for (uint32_t bin = 0; bin < bins; bin++) {
        gained += max64(0, (int64_t)counts[bin] - reference->counts[bin]);
        lost += max64(0, (int64_t)reference->counts[bin] - counts[bin]);
    }
    return (gained == lost && (uint64_t)lost <= reference->misrounded) ||
           TRIAL_FAIL(trial, STATUS_WRONG,
                      "bins gained %lld keys and lost %lld, where rounding moves %llu",
                      (long long)gained, (long long)lost,
                      (unsigned long long)reference->misrounded);
}

// The verified launch also loads the code.
static bool time_roughly(Trial *trial, Levels levels, double *seconds) {
    ((HistogramState *)trial->state)->levels = levels;
    if (!trial_verify(trial, cub_launch, cub_check))
        return false;
    const double start = now_seconds();
    const bool ok = cub_launch(trial) && trial_cuda(trial, cudaDeviceSynchronize());
    *seconds = now_seconds() - start;
    return ok;
}

static bool time_closely(Trial *trial, Levels levels, double *seconds) {
    ((HistogramState *)trial->state)->levels = levels;
    const Result before = *trial->result;
    Timing timing;
    if (!trial_measure(trial, cub_launch, cub_check, &timing))
        return false;
    *trial->result = before;
    *seconds = timing.microseconds.median / 1e6;
    return true;
}

static bool choose_levels(Trial *trial) {
    double with_integers = 0;
    double with_floats = 0;
    if (!time_roughly(trial, LEVELS_INTEGER, &with_integers))
        return false;
    const bool ok = with_integers < short_launch_seconds
                        ? time_closely(trial, LEVELS_INTEGER, &with_integers) &&
                              time_closely(trial, LEVELS_FLOAT, &with_floats)
                        : time_roughly(trial, LEVELS_FLOAT, &with_floats);
    ((HistogramState *)trial->state)->levels =
        with_floats < with_integers ? LEVELS_FLOAT : LEVELS_INTEGER;
    return ok;
}

bool cub_set_up(Trial *trial) {
    HistogramState *state = trial->state;
    HistogramJob *job = &state->job;
    if (state->reference->rounds_past_end)
        return TRIAL_FAIL(trial, STATUS_SKIPPED,
                          "CUB would round a float just below the upper bound past the last bin");
    if (!trial_cuda(trial, histogram_cub_scratch(job, &job->shape.scratch_bytes)))
        return false;
    if (job->shape.scratch_bytes / sizeof(uint32_t) > INT32_MAX)
        return TRIAL_FAIL(
            trial, STATUS_SKIPPED,
            "CUB's copies of the bins would take %zu GiB, past the reach of its 32-bit offsets",
            job->shape.scratch_bytes / GIB);
    if (!(job->scratch = trial_buffer(trial, job->shape.scratch_bytes)))
        return false;
    state->levels = key_is_float(job->binning.type) ? LEVELS_FLOAT : LEVELS_INTEGER;
    return !cub_takes_either_levels(&job->binning) || choose_levels(trial);
}
