#include "bench/init/spec.h"

#include "bench/support/run.h"

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    *(InitJob *)state = (InitJob){.task = (InitTask)point->value[TASK],
                                  .bytes = (int)round_up(point->value[BYTES], 16),
                                  .blocks = device->sms,
                                  .threads = (int)point->value[THREADS]};
    return fits_block(device, point->value[BYTES], why_not);
}

static bool set_up(Trial *trial) {
    InitJob *job = trial->state;
    job->seed = (uint32_t)trial->seed;
    job->steps = INIT_UNROLL * trial_repeats(trial, job->task >= INIT_CLEAR_WORDS ? 64 : 512);
    trial->counted_units = (double)job->steps * job->blocks;
    return trial_block_outputs(trial, job->blocks, job->threads, &job->out, &job->clocks);
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, init_launch(trial->state));
}

static bool check(Trial *trial) {
    const InitJob *job = trial->state;
    const uint32_t steps = (uint32_t)job->steps;
    const uint32_t expected = steps * job->seed + steps * (steps - 1) / 2;
    return trial_expect(trial, job->out, &expected, 1, (size_t)job->blocks * (size_t)job->threads);
}

static bool conclude(Trial *trial, const Timing *timing) {
    trial_report(trial, CYCLES, timing->cycles.median / ((InitJob *)trial->state)->steps,
                 timing->cycles);
    return true;
}

const Runner init_runner = {
    .state_bytes = sizeof(InitJob),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
