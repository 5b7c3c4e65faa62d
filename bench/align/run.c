#include "bench/align/spec.h"

#include "bench/align/run_dot.h"
#include "harness/model/banks.h"

#include <string.h>

enum { TARGET_CYCLES = 250000, WARPS = FULL_BLOCK / WARP };

typedef struct {
    int kind;
    AlignJob job;
    DotProduct dot;
    // A lane's element is `parts` pieces of job.piece bytes, `part_step` apart.
    int first, lane_step, parts, part_step;
} State;

static int predicted_wavefronts(const State *state, const DeviceLimits *device) {
    const Rule rule = rule_for_arch(device->arch);
    // The padded struct comes in one load, its unused word included.
    const bool whole = state->kind == STRUCT16;
    int wavefronts = 0;
    for (int part = 0; part < (whole ? 1 : state->parts); part++) {
        Request request = {OP_LOAD, whole ? 16 : state->job.piece};
        for (int lane = 0; lane < LANES; lane++)
            request.offsets[lane] =
                state->first + lane * state->lane_step + part * state->part_step;
        wavefronts += predict_cost(&rule, &request).wavefronts;
    }
    return wavefronts;
}

static bool is_compiled(int static_bytes, Error *why_not) {
    static const int compiled[] = {ALIGN_STATIC_BYTES};
    for (size_t i = 0; i < COUNT_OF(compiled); i++)
        if (compiled[i] == static_bytes)
            return true;
    return FAIL(why_not, "declarations are compiled behind 0, 1, 3, 17 or 129 static bytes");
}

static bool plan(const Point *point, const DeviceLimits *device, void *opaque, Error *why_not) {
    static const int alignments[] = {[STATIC4] = 4,  [STATIC16] = 16,  [STATIC128] = 128,
                                     [DYNAMIC4] = 4, [DYNAMIC16] = 16, [DYNAMIC128] = 128};
    static const RecordKind records[] = {
        [STRUCT12] = RECORD_STRUCT12, [STRUCT16] = RECORD_STRUCT16, [SEPARATE] = RECORD_SEPARATE};
    State *state = opaque;
    AlignJob *job = &state->job;
    const int kind = state->kind = (int)point->value[CASE];
    *job = (AlignJob){.offset = (int)point->value[OFFSET],
                      .width = (int)point->value[WIDTH],
                      .piece = 4,
                      .blocks = device->sms};
    if (kind == DOT)
        return dot_plan(&state->dot, job->width, job->offset, device, why_not);
    if (kind == SHIFTED) {
        const int bits = job->offset | job->width;
        job->piece = bits & -bits;
        state->first = job->offset;
    } else if (is_declared(kind)) {
        job->alignment = alignments[kind];
    } else {
        job->record = records[kind];
    }
    state->parts = kind == SHIFTED || is_declared(kind) ? job->width / job->piece : 3;
    state->lane_step = kind == SEPARATE ? 4 : job->width;
    state->part_step = kind == SEPARATE ? 4 * WARP : job->piece;
    job->rounds = TARGET_CYCLES / (WARPS * ALIGN_UNROLL * predicted_wavefronts(state, device));
    return !is_declared(kind) || is_compiled(job->offset, why_not);
}

static double elements_per_block(const State *state) {
    return WARPS *
           (state->kind == DOT ? state->dot.job.tiles : ALIGN_UNROLL * (double)state->job.rounds);
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    AlignJob *job = &state->job;
    job->rounds = trial_repeats(trial, job->rounds);
    state->dot.job.tiles = trial_repeats(trial, state->dot.job.tiles);
    trial->counted_units = elements_per_block(state) * job->blocks;
    trial->has_dry_launch = true;
    if (state->kind == DOT)
        return dot_set_up(trial, &state->dot);
    job->seed = (uint32_t)trial->seed;
    job->base = trial_output(trial, sizeof *job->base);
    return trial_block_outputs(trial, job->blocks, FULL_BLOCK, &job->out, &job->clocks);
}

static bool launch(Trial *trial) {
    static cudaError_t (*const kernels[])(const AlignJob *) = {
        [SHIFTED] = align_offset_launch,        [STATIC4] = align_static_launch,
        [STATIC16] = align_static_launch,       [STATIC128] = align_static_launch,
        [DYNAMIC4] = align_dynamic4_launch,     [DYNAMIC16] = align_dynamic16_launch,
        [DYNAMIC128] = align_dynamic128_launch, [STRUCT12] = align_record_launch,
        [STRUCT16] = align_record_launch,       [SEPARATE] = align_record_launch};
    const State *state = trial->state;
    if (state->kind == DOT)
        return dot_queue(trial, &state->dot);
    AlignJob job = state->job;
    job.rounds = trial->dry ? 0 : job.rounds;
    return trial_cuda(trial, kernels[state->kind](&job));
}

static bool check(Trial *trial) {
    const State *state = trial->state;
    const AlignJob *job = &state->job;
    if (state->kind == DOT)
        return dot_check(trial, &state->dot);
    uint32_t image[ALIGN_IMAGE_WORDS];
    for (uint32_t i = 0; i < ALIGN_IMAGE_WORDS; i++)
        image[i] = seeded_word(i, job->seed);
    uint32_t expected[WARP] = {0};
    for (int lane = 0; lane < WARP; lane++)
        for (int part = 0; part < state->parts; part++) {
            uint32_t words[4] = {0};
            const int offset = state->first + lane * state->lane_step + part * state->part_step;
            memcpy(words, (const char *)image + offset, (size_t)job->piece);
            expected[lane] +=
                (uint32_t)job->rounds * ALIGN_UNROLL * (words[0] + words[1] + words[2] + words[3]);
        }
    return trial_expect(trial, job->out, expected, WARP, (size_t)job->blocks * WARPS);
}

static bool report_base(Trial *trial, const AlignJob *job) {
    const uint32_t *base = trial_fetch(trial, job->base, sizeof *base);
    if (!base)
        return false;
    trial->result->metrics[BASE] = *base;
    return *base % (uint32_t)job->alignment == 0 ||
           TRIAL_FAIL(trial, STATUS_WRONG, "an array with __align__(%d) starts at %u",
                      job->alignment, *base);
}

static bool conclude(Trial *trial, const Timing *timing) {
    const State *state = trial->state;
    const AlignJob *job = &state->job;
    double *values = trial->result->metrics;
    const int useful_bytes = state->kind == DOT ? 2 * job->width : state->parts * job->piece;
    trial_report(trial, CYCLES, timing->cycles.median / elements_per_block(state), timing->cycles);
    values[BYTES_PER_CLOCK] = WARP * useful_bytes / values[CYCLES];
    // The compiler chooses a declared array's loads, so there is nothing to expect of them.
    if (is_declared(state->kind))
        return report_base(trial, job);
    if (state->kind == DOT) {
        values[REQUESTS_EXPECTED] = DOT_REQUESTS;
        values[PREDICTED] = DOT_REQUESTS * job->width / 4.0;
        values[GLOBAL_EXPECTED] = dot_global_bytes(&state->dot);
    } else {
        values[REQUESTS_EXPECTED] = state->kind == STRUCT16 ? 1 : state->parts;
        values[PREDICTED] = predicted_wavefronts(state, trial->device);
        values[GLOBAL_EXPECTED] = 0;
    }
    if (fabs(values[LOADS] + values[STORES] - values[REQUESTS_EXPECTED]) > 0.01 ||
        fabs(values[GLOBAL] - values[GLOBAL_EXPECTED]) > 1)
        trial_flag(trial, FLAG_DISAGREES);
    return true;
}

const Runner align_runner = {
    .state_bytes = sizeof(State),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
