#include "bench/saturation/spec.h"

#include "bench/support/run_sm_clock.h"
#include "harness/model/banks.h"

// The rough latency only sizes the loop.
enum { TARGET_CYCLES = 200000, ROUGH_LATENCY = 25, MIN_ROUNDS = 4, CHAIN_ROUNDS = 32 };
enum { RING_BYTES = SATURATION_SLOTS * SATURATION_SLOT_BYTES };

typedef struct {
    SaturationJob job;
    int blocks_per_sm;
    int request_cycles; // by the bank rule
} State;

// The lanes that are served together stand in columns of `degree`, each in its own banks.
static int32_t lane_offset(int lane, int width, int degree) {
    const int group_lanes = WAVEFRONT_BYTES / width;
    const int place = lane % group_lanes;
    return (lane / group_lanes * degree + place % degree) * WAVEFRONT_BYTES +
           place / degree * width;
}

static bool plan(const Point *point, const DeviceLimits *device, void *memory, Error *why_not) {
    State *state = memory;
    const int width = (int)point->value[WIDTH];
    const int degree = (int)point->value[CONFLICT];
    const int warps = (int)point->value[WARPS];
    if (degree > WAVEFRONT_BYTES / width)
        return FAIL(why_not, "%d-byte loads are served %d lanes at a time, so no more can conflict",
                    width, WAVEFRONT_BYTES / width);
    if (warps * WARP > device->threads_per_sm)
        return FAIL(why_not, "an SM of this GPU holds %d warps", device->threads_per_sm / WARP);

    state->blocks_per_sm = warps > BLOCK_WARPS ? 2 : 1;
    // Leaving no room for one more block spreads them evenly over the SMs.
    const int share = device->shared_per_sm / (state->blocks_per_sm + 1) + WAVEFRONT_BYTES;
    state->job = (SaturationJob){.width = width,
                                 .loads = (int)point->value[LOADS],
                                 .blocks = device->sms * state->blocks_per_sm,
                                 .threads = warps / state->blocks_per_sm * WARP,
                                 .shared_bytes =
                                     (int)max64(RING_BYTES, min64(share, device->shared_opt_in))};
    Request request = {.op = OP_LOAD, .width = width};
    for (int lane = 0; lane < WARP; lane++)
        state->job.offsets[lane] = request.offsets[lane] = lane_offset(lane, width, degree);
    const Rule rule = rule_for_arch(device->arch);
    state->request_cycles = predict_cost(&rule, &request).cycles;
    return true;
}

static double requests_per_block(const SaturationJob *job) {
    return (double)job->threads / WARP * job->rounds * SATURATION_UNROLL;
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    SaturationJob *job = &state->job;
    int resident = state->blocks_per_sm;
    if (!trial_cuda(trial, saturation_resident_blocks(job, &resident)))
        return false;
    if (resident < state->blocks_per_sm)
        return TRIAL_FAIL(trial, STATUS_SKIPPED,
                          "an SM has too few registers for so many warps with these loads");
    const int64_t cycles_per_load =
        max64(ROUGH_LATENCY / job->loads, trial->point->value[WARPS] * state->request_cycles);
    const int64_t rounds = TARGET_CYCLES / (SATURATION_UNROLL * cycles_per_load);
    job->rounds = trial_repeats(trial, (int)max64(MIN_ROUNDS, rounds));
    // Whole laps of the ring would end where no load had happened.
    job->rounds += job->rounds % SATURATION_SLOTS == 0;
    job->seed = (uint32_t)trial->seed;
    job->out = trial_output(trial, (size_t)job->blocks * (size_t)job->threads * sizeof *job->out);
    trial->counted_units = requests_per_block(job) * job->blocks;
    trial->has_dry_launch = true;
    return trial_sm_clock(trial, job->blocks, &job->clock);
}

static bool launch(Trial *trial) {
    SaturationJob job = ((State *)trial->state)->job;
    job.rounds = trial->dry ? 0 : job.rounds;
    return trial_cuda(trial, saturation_launch(&job));
}

static uint32_t expected_sum(const SaturationJob *job, int lane) {
    const int steps = job->rounds * SATURATION_UNROLL / job->loads;
    uint32_t sum = 0;
    for (int chain = 0; chain < job->loads; chain++) {
        const int last = (chain + steps - 1) % SATURATION_SLOTS * SATURATION_SLOT_BYTES;
        uint32_t words =
            (uint32_t)((last + SATURATION_SLOT_BYTES) % RING_BYTES + job->offsets[lane]);
        for (int i = 1; i < job->width / 4; i++)
            words += seeded_word((uint32_t)((last + job->offsets[lane]) / 4 + i), job->seed);
        sum += (2 * (uint32_t)chain + 1) * words;
    }
    return sum;
}

static bool check(Trial *trial) {
    const SaturationJob *job = &((State *)trial->state)->job;
    uint32_t expected[WARP];
    for (int lane = 0; lane < WARP; lane++)
        expected[lane] = expected_sum(job, lane);
    return trial_expect(trial, job->out, expected, WARP,
                        (size_t)job->blocks * (size_t)job->threads / WARP);
}

static bool conclude(Trial *trial, const Timing *timing) {
    State *state = trial->state;
    SaturationJob *job = &state->job;
    double *values = trial->result->metrics;
    const double request_bytes = WARP * job->width;
    const double bytes_in_flight = request_bytes * job->loads * (int)trial->point->value[WARPS];
    trial_report(trial, BANDWIDTH, request_bytes * requests_per_block(job) / timing->cycles.median,
                 timing->cycles);

    Timing chain;
    job->blocks = job->loads = 1;
    job->threads = WARP;
    job->rounds = trial_repeats(trial, CHAIN_ROUNDS);
    if (!trial_sm_clock(trial, 1, &job->clock) || !trial_measure(trial, launch, check, &chain))
        return false;
    trial_report(trial, LATENCY, chain.cycles.median / requests_per_block(job), chain.cycles);
    values[PEAK] = request_bytes / state->request_cycles;
    values[PREDICTED] = fmin(values[PEAK], bytes_in_flight / values[LATENCY]);
    return true;
}

const Runner saturation_runner = {
    .state_bytes = sizeof(State),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
