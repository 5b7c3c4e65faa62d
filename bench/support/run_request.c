#include "bench/support/run_request.h"

#include <string.h>

// Long enough that filling and draining the pipe stays under 1% of the loop.
enum { TARGET_CYCLES = 250000, MIN_ROUNDS = 16, WARPS = FULL_BLOCK / WARP };

static const double cycles_tolerance = 0.05;

static const double count_tolerance = 0.01;

static AccessKind kind_of(Op op) {
    static const AccessKind scalar[] = {ACCESS_LOAD, ACCESS_STORE, ACCESS_ADD, ACCESS_INC};
    if (op < OP_LDMATRIX_X1)
        return scalar[op];
    return op < OP_STMATRIX_X1 ? ACCESS_LDMATRIX : ACCESS_STMATRIX;
}

bool request_plan(RequestState *state, const DeviceLimits *device, Error *why_not) {
    const Request *request = &state->request;
    const char *problem = op_width_problem(request->op, request->width);
    if (problem)
        return FAIL(why_not, "%s", problem);
    AccessJob *job = &state->job;
    state->cost = request_cost(request);
    job->kind = kind_of(request->op);
    job->size = op_matrices(request->op) ? op_matrices(request->op) : request->width;
    job->blocks = device->sms;
    job->rounds =
        (int)max64(MIN_ROUNDS, TARGET_CYCLES / (WARPS * ACCESS_UNROLL * state->cost.cycles));
    int64_t end = 0;
    for (int lane = 0; lane < LANES; lane++) {
        job->offsets[lane] = request->offsets[lane];
        end = max64(end, request->offsets[lane] + request->width);
    }
    job->words = (int)round_up(end, 16) / 4;
    return (job->kind != ACCESS_LDMATRIX || needs_arch(device, 75, "ldmatrix", why_not)) &&
           (job->kind != ACCESS_STMATRIX || needs_arch(device, 90, "stmatrix", why_not)) &&
           fits_block(device, 4 * (int64_t)job->words, why_not);
}

// What one request gives to `lane`, summed.
static uint32_t loaded_sum(const AccessJob *job, const uint32_t *image, int lane) {
    uint32_t words[4] = {0};
    if (job->kind == ACCESS_LOAD && job->offsets[lane] != INACTIVE)
        memcpy(words, (const char *)image + job->offsets[lane], (size_t)job->size);
    for (int matrix = 0; job->kind == ACCESS_LDMATRIX && matrix < job->size; matrix++)
        words[matrix] = image[job->offsets[8 * matrix + lane / 4] / 4 + lane % 4];
    return words[0] + words[1] + words[2] + words[3];
}

static void apply_writes(const AccessJob *job, int width, uint32_t repeats, uint32_t *image) {
    const bool stores = job->kind == ACCESS_STORE || job->kind == ACCESS_STMATRIX;
    for (int lane = 0; lane < LANES; lane++) {
        const int offset = job->offsets[lane];
        if (offset == INACTIVE)
            continue;
        for (int byte = offset; stores && byte < offset + width; byte++)
            ((uint8_t *)image)[byte] =
                (uint8_t)(~seeded_word((uint32_t)byte / 4, job->seed) >> byte % 4 * 8);
        if (job->kind == ACCESS_ADD)
            image[offset / 4] += WARPS * repeats * (job->seed + (uint32_t)lane);
        if (job->kind == ACCESS_INC)
            image[offset / 4] += WARPS * repeats;
    }
}

static void compute_expected(RequestState *state) {
    const AccessJob *job = &state->job;
    const uint32_t repeats = (uint32_t)job->rounds * ACCESS_UNROLL;
    uint32_t *image = allocate((size_t)job->words, sizeof *image);
    for (int i = 0; i < job->words; i++)
        image[i] = seeded_word((uint32_t)i, job->seed);
    for (int thread = 0; thread < FULL_BLOCK; thread++)
        state->expected[thread] = repeats * loaded_sum(job, image, thread % WARP);
    apply_writes(job, state->request.width, repeats, image);
    for (int i = 0; i < job->words; i++)
        state->expected[i % FULL_BLOCK] += image[i] * (2 * (uint32_t)i + 1);
    free(image);
}

static double requests_per_block(const AccessJob *job) {
    return (double)WARPS * ACCESS_UNROLL * job->rounds;
}

bool request_set_up(Trial *trial) {
    RequestState *state = trial->state;
    AccessJob *job = &state->job;
    job->seed = (uint32_t)trial->seed;
    job->rounds = trial_repeats(trial, job->rounds);
    compute_expected(state);
    trial->counted_units = requests_per_block(job) * job->blocks;
    trial->has_dry_launch = true;
    return trial_block_outputs(trial, job->blocks, FULL_BLOCK, &job->out, &job->clocks);
}

bool request_launch(Trial *trial) {
    AccessJob job = ((RequestState *)trial->state)->job;
    job.rounds = trial->dry ? 0 : job.rounds;
    return trial_cuda(trial, access_throughput_launch(&job));
}

bool request_check(Trial *trial) {
    const RequestState *state = trial->state;
    return trial_expect(trial, state->job.out, state->expected, FULL_BLOCK,
                        (size_t)state->job.blocks);
}

static bool launch_chain(Trial *trial) {
    return trial_cuda(trial, access_latency_launch(&((RequestState *)trial->state)->job));
}

static bool check_chain(Trial *trial) {
    const AccessJob *job = &((RequestState *)trial->state)->job;
    uint32_t expected[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t sharers = 0;
        for (int other = 0; other < LANES; other++)
            sharers += job->offsets[other] == job->offsets[lane];
        if (job->offsets[lane] == INACTIVE)
            continue;
        if (job->kind == ACCESS_LOAD || job->kind == ACCESS_LDMATRIX)
            expected[lane] = (uint32_t)job->offsets[lane];
        else if (job->kind == ACCESS_ADD || job->kind == ACCESS_INC)
            expected[lane] = ACCESS_CHAIN_FILL + sharers * ACCESS_CHAIN;
        else
            expected[lane] = 2;
    }
    return trial_expect(trial, job->out, expected, LANES, 1);
}

bool request_conclude(Trial *trial, const Timing *timing) {
    RequestState *state = trial->state;
    double *metrics = trial->result->metrics;
    int active = 0;
    for (int lane = 0; lane < LANES; lane++)
        active += state->request.offsets[lane] != INACTIVE;
    trial_report(trial, CYCLES, timing->cycles.median / requests_per_block(&state->job),
                 timing->cycles);
    metrics[BYTES_PER_CLOCK] = active * state->request.width / metrics[CYCLES];
    metrics[PREDICTED] = state->cost.wavefronts;
    metrics[CYCLES_PREDICTED] = state->cost.cycles;
    if (fabs(metrics[CYCLES] / metrics[CYCLES_PREDICTED] - 1) > cycles_tolerance ||
        fabs(metrics[WAVEFRONTS] / metrics[PREDICTED] - 1) > count_tolerance)
        trial_flag(trial, FLAG_DISAGREES);

    // Switching lanes off would put a branch in the increments' chain; repeating an address is
    // free.
    int32_t any_active = INACTIVE;
    for (int lane = 0; state->job.kind == ACCESS_INC && lane < 2 * LANES; lane++) {
        int32_t *offset = &state->job.offsets[lane % LANES];
        *offset = any_active = *offset == INACTIVE ? any_active : *offset;
    }
    Timing chain;
    state->job.clocks = trial_clocks(trial, 1);
    if (!state->job.clocks || !trial_measure(trial, launch_chain, check_chain, &chain))
        return false;
    trial_report(trial, LATENCY, chain.cycles.median / ACCESS_CHAIN, chain.cycles);
    return true;
}
