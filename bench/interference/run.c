#include "bench/interference/spec.h"

#include "bench/support/run.h"

// One warp alone issues a request in about this many cycles, which only sizes the loop.
enum { TARGET_CYCLES = 250000, LONE_WARP_CYCLES = 4, L1_SOURCE_BYTES = 16 << 10 };

// A power of two that the level holds with room to spare, and the one before it does not.
static int64_t source_bytes(int64_t source, const DeviceLimits *device) {
    int64_t bytes = L1_SOURCE_BYTES;
    while (source == SOURCE_L2 && 8 * bytes <= device->l2_bytes)
        bytes *= 2;
    while (source == SOURCE_DRAM && needs_cold_cache(device, bytes))
        bytes *= 2;
    return bytes;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    const int64_t bytes = source_bytes(point->value[SOURCE], device);
    *(InterferenceJob *)state =
        (InterferenceJob){.op = (InterferenceOp)point->value[OP],
                          .traffic = (TrafficKind)point->value[TRAFFIC_KIND],
                          .width = (int)point->value[WIDTH],
                          .blocks = device->sms,
                          .warps = (int)point->value[WARPS],
                          .traffic_warps = (int)point->value[TRAFFIC_WARPS],
                          .source_bytes = (size_t)bytes};
    if (point->value[TRAFFIC_KIND] == TRAFFIC_COPY && point->value[SOURCE] == SOURCE_L1)
        return FAIL(why_not, "cp.async.cg does not read through L1");
    if (point->value[TRAFFIC_KIND] == TRAFFIC_COPY && !needs_arch(device, 80, "cp.async", why_not))
        return false;
    return input_fits(device, bytes) ||
           FAIL(why_not, "too little memory is free for a source of %sB", format_size(bytes).text);
}

static uint32_t block_threads(const InterferenceJob *job) {
    return (uint32_t)(job->warps + job->traffic_warps) * WARP;
}

static double requests(const InterferenceJob *job) {
    return (double)job->blocks * job->warps * job->rounds * INTERFERENCE_UNROLL;
}

static bool set_up(Trial *trial) {
    InterferenceJob *job = trial->state;
    const size_t blocks = (size_t)job->blocks;
    const size_t flag_bytes = blocks * sizeof *job->finished;
    const int64_t rough_cycles = max64(job->warps, LONE_WARP_CYCLES) * job->width / 4;
    job->seed = (uint32_t)trial->seed;
    job->rounds = trial_repeats(trial, (int)(TARGET_CYCLES / (INTERFERENCE_UNROLL * rough_cycles)));
    trial->counted_units = requests(job);
    // Light traffic reads too little to push the last sample's lines out of the L2.
    trial->cold_cache = trial->point->value[SOURCE] == SOURCE_DRAM;
    job->source = trial_buffer(trial, job->source_bytes);
    job->finished = trial_buffer(trial, flag_bytes);
    job->bursts = trial_buffer(trial, blocks * INTERFERENCE_MAX_WARPS * sizeof *job->bursts);
    job->out = trial_output(trial, blocks * block_threads(job) * sizeof *job->out);
    // SMs differ in how much traffic gets through, so the time is their mean, as the counts are.
    job->total_cycles = trial_clocks(trial, 1);
    return job->total_cycles && trial_cuda(trial, cudaMemset(job->finished, 0, flag_bytes)) &&
           trial_cuda(trial, interference_fill_launch(job));
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, interference_launch(trial->state));
}

static uint32_t expected_word(const InterferenceJob *job, uint32_t thread) {
    if (thread >= (uint32_t)job->warps * WARP)
        return job->seed;
    const uint32_t words = (uint32_t)job->width / 4;
    const uint32_t rounds = (uint32_t)job->rounds;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < words; i++)
        sum += seeded_word(thread * words + i, job->seed);
    return job->op == INTERFERENCE_LOAD ? sum * rounds * INTERFERENCE_UNROLL : sum + rounds;
}

static bool check(Trial *trial) {
    const InterferenceJob *job = trial->state;
    const uint32_t threads = block_threads(job);
    uint32_t expected[FULL_BLOCK];
    for (uint32_t thread = 0; thread < threads; thread++)
        expected[thread] = expected_word(job, thread);
    return trial_expect(trial, job->out, expected, threads, (size_t)job->blocks);
}

static bool find_traffic(Trial *trial, const Timing *timing) {
    const InterferenceJob *job = trial->state;
    const size_t streams = (size_t)job->blocks * (size_t)job->traffic_warps;
    const uint32_t *bursts = trial_fetch(trial, job->bursts, streams * sizeof *bursts);
    if (!bursts)
        return false;
    double bytes = 0;
    for (size_t i = 0; i < streams; i++)
        bytes += (double)bursts[i] * INTERFERENCE_BURST_BYTES;
    trial->result->metrics[TRAFFIC] = bytes / timing->cycles.median;
    return true;
}

static bool conclude(Trial *trial, const Timing *timing) {
    InterferenceJob *job = trial->state;
    double *values = trial->result->metrics;
    trial_report(trial, CYCLES, timing->cycles.median / requests(job), timing->cycles);
    if (job->traffic_warps == 0) {
        values[TRAFFIC] = values[EXTRA_CYCLES] = 0;
        return true;
    }
    if (!find_traffic(trial, timing))
        return false;
    Timing quiet;
    job->traffic_warps = 0;
    trial->cold_cache = false;
    if (!trial_measure(trial, launch, check, &quiet))
        return false;
    values[EXTRA_CYCLES] = values[CYCLES] - quiet.cycles.median / requests(job);
    return true;
}

const Runner interference_runner = {
    .state_bytes = sizeof(InterferenceJob),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
