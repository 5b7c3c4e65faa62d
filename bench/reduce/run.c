#include "bench/reduce/spec.h"

#include "bench/support/run_sm_clock.h"

#include <string.h>

// With these, no f32 sum reaches 2^24.
enum { SUMS = 1024, CONTENDED_SUMS = 32, SHUFFLE_ROUNDS = 512 };
// The scheduler favours the oldest blocks, so one wave would end with the SM half empty.
enum { WAVES = 8 };

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    *(ReduceJob *)state = (ReduceJob){.method = (ReduceMethod)point->value[METHOD],
                                      .type = (ReduceType)point->value[TYPE],
                                      .blocks = device->sms,
                                      .threads = (int)point->value[THREADS]};
    if (point->value[METHOD] != REDUCE_REDUX)
        return true;
    return needs_arch(device, 80, "redux", why_not) &&
           (point->value[TYPE] == REDUCE_I32 || FAIL(why_not, "redux adds only 32-bit integers"));
}

static size_t words_per_block(const ReduceJob *job) {
    return job->method == REDUCE_LONE_SHUFFLE ? (size_t)job->threads / WARP : 1;
}

// The steps of a launch are shared among its waves.
static bool prepare_launch(Trial *trial, int waves) {
    ReduceJob *job = trial->state;
    const int sums = retries_in_every_lane(trial->point) ? CONTENDED_SUMS : SUMS;
    job->steps = job->method == REDUCE_LONE_SHUFFLE
                     ? REDUCE_SHUFFLE_UNROLL * trial_repeats(trial, SHUFFLE_ROUNDS / waves)
                     : trial_repeats(trial, sums / waves);
    job->out = trial_output(trial, (size_t)job->blocks * words_per_block(job) * sizeof *job->out);
    return trial_sm_clock(trial, job->blocks, &job->clock);
}

static bool set_up(Trial *trial) {
    ReduceJob *job = trial->state;
    job->seed = (uint32_t)trial->seed;
    if (!prepare_launch(trial, 1))
        return false;
    trial->counted_units = (double)job->steps * job->blocks;
    trial->has_dry_launch = true;
    return true;
}

static bool launch(Trial *trial) {
    ReduceJob job = *(ReduceJob *)trial->state;
    job.steps = trial->dry ? 0 : job.steps;
    return trial_cuda(trial, reduce_launch(&job));
}

static uint32_t sum_words(ReduceType type, int value) {
    uint32_t words[2] = {(uint32_t)value};
    if (type == REDUCE_F32)
        memcpy(words, &(float){(float)value}, sizeof(float));
    if (type == REDUCE_F64)
        memcpy(words, &(double){value}, sizeof(double));
    return words[0] + words[1];
}

static uint32_t expected_sums(const ReduceJob *job) {
    int sum = 0;
    for (uint32_t thread = 0; thread < (uint32_t)job->threads; thread++)
        sum += reduce_value(thread, job->seed);
    uint32_t checksum = 0;
    for (int step = 0; step < job->steps; step++)
        checksum += sum_words(job->type, sum + step * job->threads);
    return checksum;
}

static uint32_t expected_shuffles(const ReduceJob *job, uint32_t warp) {
    uint32_t checksum = 0;
    for (uint32_t lane = 0; lane < WARP; lane++) {
        const uint32_t origin =
            lane < REDUCE_SHUFFLE_RING ? (lane + (uint32_t)job->steps) % REDUCE_SHUFFLE_RING : lane;
        checksum += (2 * lane + 1) * (uint32_t)reduce_value(warp * WARP + origin, job->seed);
    }
    return checksum;
}

static bool check(Trial *trial) {
    const ReduceJob *job = trial->state;
    uint32_t expected[FULL_BLOCK / WARP];
    for (uint32_t i = 0; i < words_per_block(job); i++)
        expected[i] =
            job->method == REDUCE_LONE_SHUFFLE ? expected_shuffles(job, i) : expected_sums(job);
    return trial_expect(trial, job->out, expected, words_per_block(job), (size_t)job->blocks);
}

static bool conclude(Trial *trial, const Timing *timing) {
    ReduceJob *job = trial->state;
    trial_report(trial, CYCLES, timing->cycles.median / job->steps, timing->cycles);

    Timing full;
    int resident = 1;
    if (!trial_cuda(trial, reduce_resident_blocks(job, &resident)))
        return false;
    job->blocks *= resident * trial_repeats(trial, WAVES);
    if (!prepare_launch(trial, WAVES) || !trial_measure(trial, launch, check, &full))
        return false;
    trial->result->metrics[BLOCKS_PER_SM] = resident;
    trial_report(trial, THROUGHPUT, (double)job->threads * job->steps / full.cycles.median,
                 full.cycles);
    return true;
}

const Runner reduce_runner = {
    .state_bytes = sizeof(ReduceJob),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
