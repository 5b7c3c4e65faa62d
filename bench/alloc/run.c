#include "bench/alloc/spec.h"

#include "bench/support/run.h"

// Enough rounds to pass over the largest array.
enum { ROUNDS = 512, CHAIN_ROUNDS = 61, EMPTY_LAUNCHES = 32, WARPS = FULL_BLOCK / WARP };

static double requests_per_block(const AllocJob *job) {
    return (double)WARPS * ALLOC_UNROLL * job->rounds;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    static const int static_kib[] = {ALLOC_STATIC_KIB};
    AllocJob *job = state;
    *job = (AllocJob){.variant = (AllocVariant)point->value[VARIANT],
                      .bytes = (int)point->value[BYTES],
                      .pitch = WARP,
                      .blocks = device->sms};
    if (job->variant == ALLOC_FIXED_PITCH || job->variant == ALLOC_RUNTIME_PITCH)
        job->pitch = ALLOC_PADDED_PITCH;
    if (job->variant == ALLOC_SPLIT) {
        job->doubles = job->bytes / 4 / (int)sizeof(double);
        job->shorts = job->bytes / 4 / (int)sizeof(short);
    }
    const int array_bytes = job->variant == ALLOC_SPLIT ? job->bytes / 2 : job->bytes;
    job->rows = array_bytes / (4 * job->pitch) / ALLOC_WINDOW * ALLOC_WINDOW;
    if (job->variant != ALLOC_STATIC)
        return fits_block(device, job->bytes, why_not);
    for (size_t i = 0; i < COUNT_OF(static_kib); i++)
        if (job->bytes <= 1024 * static_kib[i]) {
            job->bytes = 1024 * static_kib[i];
            return true;
        }
    return FAIL(why_not, "a static array cannot be larger than 48 KiB");
}

static bool set_up(Trial *trial) {
    AllocJob *job = trial->state;
    job->seed = (uint32_t)trial->seed;
    job->rounds = trial_repeats(trial, ROUNDS);
    trial->counted_units = requests_per_block(job) * job->blocks;
    trial->has_dry_launch = true;
    return trial_block_outputs(trial, job->blocks, FULL_BLOCK, &job->out, &job->clocks);
}

static bool launch_rounds(Trial *trial, cudaError_t (*kernel)(const AllocJob *), int rounds) {
    AllocJob job = *(AllocJob *)trial->state;
    job.rounds = rounds;
    return trial_cuda(trial, kernel(&job));
}

static bool launch(Trial *trial) {
    return launch_rounds(trial, alloc_bandwidth_launch,
                         trial->dry ? 0 : ((AllocJob *)trial->state)->rounds);
}

static bool check(Trial *trial) {
    const AllocJob *job = trial->state;
    uint32_t columns[WARP] = {0};
    for (int visit = 0; visit < job->rounds * ALLOC_WINDOW; visit++)
        for (int lane = 0; lane < WARP; lane++)
            columns[lane] += seeded_word((uint32_t)(visit % job->rows * WARP + lane), job->seed);
    uint32_t expected[FULL_BLOCK];
    for (int thread = 0; thread < FULL_BLOCK; thread++)
        expected[thread] = ALLOC_UNROLL / ALLOC_WINDOW * columns[thread % WARP];
    for (int i = 0; i < job->doubles; i++)
        expected[i % FULL_BLOCK] += (uint32_t)i;
    for (int i = 0; i < job->shorts; i++)
        expected[i % FULL_BLOCK] += (uint16_t)i;
    return trial_expect(trial, job->out, expected, FULL_BLOCK, (size_t)job->blocks);
}

static bool launch_chain(Trial *trial) {
    return launch_rounds(trial, alloc_latency_launch, CHAIN_ROUNDS);
}

static bool check_chain(Trial *trial) {
    const AllocJob *job = trial->state;
    uint32_t expected[WARP];
    const int row = CHAIN_ROUNDS * ALLOC_UNROLL % job->rows;
    for (int lane = 0; lane < WARP; lane++)
        expected[lane] = (uint32_t)(job->pitch == WARP ? row * WARP + lane : row);
    return trial_expect(trial, job->out, expected, WARP, 1);
}

static bool launch_empty(Trial *trial) {
    for (int i = 0; i < EMPTY_LAUNCHES; i++)
        if (!launch_rounds(trial, alloc_bandwidth_launch, -1))
            return false;
    return true;
}

static bool check_untouched(Trial *trial) {
    return trial_expect(trial, ((AllocJob *)trial->state)->out, &(uint32_t){POISON_WORD}, 1, WARP);
}

static bool conclude(Trial *trial, const Timing *timing) {
    AllocJob *job = trial->state;
    double *values = trial->result->metrics;
    Estimate chain;
    Timing empty;
    int blocks = 0;
    job->clocks = trial_clocks(trial, 1);
    if (!job->clocks || !trial_measure_cycles(trial, launch_chain, check_chain, &chain))
        return false;
    trial->queue_microseconds = 8 * EMPTY_LAUNCHES;
    if (!trial_measure(trial, launch_empty, check_untouched, &empty) ||
        !trial_cuda(trial, alloc_blocks_per_sm(job, &blocks)))
        return false;
    trial_report(trial, BYTES_PER_CLOCK, requests_per_block(job) * WARP * 4 / timing->cycles.median,
                 timing->cycles);
    trial_report(trial, LATENCY, chain.median / (CHAIN_ROUNDS * ALLOC_UNROLL), chain);
    trial_report(trial, LAUNCH, empty.microseconds.median / EMPTY_LAUNCHES, empty.microseconds);
    values[BLOCKS_PER_SM] = blocks;
    values[ALLOCATED] = job->bytes;
    return true;
}

const Runner alloc_runner = {
    .state_bytes = sizeof(AllocJob),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
