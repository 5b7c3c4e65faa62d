// Each lane reads one element. An element that starts off its own alignment must be read in
// narrower pieces, since a misaligned load faults; the pieces of a warp may then share banks.
#include "kernels/align.h"
#include "bench/benchmarks.h"
#include "bench/support/dot_product.h"
#include "harness/model/banks.h"

#include <string.h>

enum { CASE, WIDTH, OFFSET };
enum {
    SHIFTED,
    STATIC4,
    STATIC16,
    STATIC128,
    DYNAMIC4,
    DYNAMIC16,
    DYNAMIC128,
    STRUCT12,
    STRUCT16,
    SEPARATE,
    DOT
};
enum {
    CYCLES,
    BYTES_PER_CLOCK,
    BASE,
    REQUESTS_EXPECTED,
    LOADS,
    STORES,
    PREDICTED,
    WAVEFRONTS,
    CONFLICTS,
    GLOBAL_EXPECTED,
    GLOBAL
};

#define DECLARED "static4,static16,static128,dynamic4,dynamic16,dynamic128"
#define RECORDS "struct12,struct16,separate"

static const Axis axes[] = {
    [CASE] = {"case", "a shifted base, a declaration with __align__(N), a record, or a dot product",
              AXIS_CHOICE,
              .choices =
                  WORDS("offset", "static4", "static16", "static128", "dynamic4", "dynamic16",
                        "dynamic128", "struct12", "struct16", "separate", "dot"),
              .quick = "offset," DECLARED "," RECORDS ",dot"},
    [WIDTH] = {"width",
               "bytes an element: 1, 2, 4, 8 or 16; declarations and records have their own",
               AXIS_NUMBER, 1, 16, .quick = "4,8,16", .full = "1..16*2"},
    [OFFSET] = {"offset",
                "bytes before the array; for declarations 0, 1, 3, 17 or 129 static bytes",
                AXIS_NUMBER, 0, 256, .quick = "0"},
    {0},
};

static const Metric metrics[] = {
    [CYCLES] = {"cycles_per_element", "cycles", "for a warp to read one element a lane",
                BETTER_LOWER, .basis = BASIS_SM_CLOCK},
    [BYTES_PER_CLOCK] = {"bytes_per_clock_sm", "bytes/clock/SM", "useful bytes", BETTER_HIGHER},
    [BASE] = {"base_address", "bytes", "where a declared array starts in shared memory"},
    [REQUESTS_EXPECTED] = {"requests_expected", "requests",
                           "shared loads and stores an element, by arithmetic"},
    [LOADS] = {"load_requests", "requests", "counted, an element", BETTER_LOWER,
               "smsp__inst_executed_op_shared_ld.sum"},
    [STORES] = {"store_requests", "requests", "counted, an element", BETTER_LOWER,
                "smsp__inst_executed_op_shared_st.sum"},
    [PREDICTED] = {"wavefronts_predicted", "wavefronts", "the bank model's, an element"},
    [WAVEFRONTS] = {"wavefronts", "wavefronts", "counted, an element", BETTER_LOWER,
                    WAVEFRONTS_COUNTER},
    [CONFLICTS] = {"conflicts", "conflicts", "counted, an element", BETTER_LOWER,
                   CONFLICTS_COUNTER},
    [GLOBAL_EXPECTED] = {"global_bytes_expected", "bytes",
                         "in the 32-byte sectors that a warp loads, an element"},
    [GLOBAL] = {"global_bytes", "bytes", "counted, an element", BETTER_LOWER,
                "l1tex__t_bytes_pipe_lsu_mem_global_op_ld.sum"},
    {0},
};

static const Figure figures[] = {
    {"offset", "Cost of an element by base offset", FIGURE_LINES, "case=offset width=2,4,8,16",
     "offset", "cycles_per_element", .panels = "width", .model = "wavefronts_predicted",
     .log_y = true},
    {"declared", "Four words a lane by declaration, behind static bytes", FIGURE_BARS,
     "case=" DECLARED " offset=0,3", "case", "cycles_per_element", .panels = "offset"},
    {"records", "Three words a lane by record layout", FIGURE_BARS, "case=" RECORDS, "case",
     "cycles_per_element"},
    {"dot", "Global bytes a warp loads in a dot product", FIGURE_LINES, "case=dot", "offset",
     "global_bytes", .panels = "width", .model = "global_bytes_expected"},
    {0},
};

enum { TARGET_CYCLES = 250000, WARPS = FULL_BLOCK / WARP };

typedef struct {
    int kind;
    AlignJob job;
    DotProduct dot;
    // A lane's element is `parts` pieces of job.piece bytes, `part_step` apart.
    int first, lane_step, parts, part_step;
} State;

static bool is_declared(int64_t kind) {
    return kind >= STATIC4 && kind <= DYNAMIC128;
}

static bool settle(Point *point, Settling *settling) {
    const int64_t kind = point->value[CASE];
    if (kind == SHIFTED || kind == DOT) {
        const char *problem = op_width_problem(OP_LOAD, point->value[WIDTH]);
        return !problem ||
               FAIL(&settling->error, "width=%d: %s", (int)point->value[WIDTH], problem);
    }
    point->value[WIDTH] = is_declared(kind) || kind == STRUCT16 ? 16 : 12;
    if (!is_declared(kind))
        point->value[OFFSET] = 0;
    return true;
}

static int predicted_wavefronts(const State *state) {
    // The padded struct comes in one load, its unused word included.
    const bool whole = state->kind == STRUCT16;
    int wavefronts = 0;
    for (int part = 0; part < (whole ? 1 : state->parts); part++) {
        Request request = {OP_LOAD, whole ? 16 : state->job.piece};
        for (int lane = 0; lane < LANES; lane++)
            request.offsets[lane] =
                state->first + lane * state->lane_step + part * state->part_step;
        wavefronts += request_cost(&request).wavefronts;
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
    static const int alignments[] = {4, 16, 128};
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
        job->alignment = alignments[(kind - STATIC4) % 3];
    } else {
        job->record = (RecordKind)(kind - STRUCT12);
    }
    state->parts = kind >= STRUCT12 ? 3 : job->width / job->piece;
    state->lane_step = kind == SEPARATE ? 4 : job->width;
    state->part_step = kind == SEPARATE ? 4 * WARP : job->piece;
    job->rounds = TARGET_CYCLES / (WARPS * ALIGN_UNROLL * predicted_wavefronts(state));
    return !is_declared(kind) || is_compiled(job->offset, why_not);
}

static double elements_a_block(const State *state) {
    return WARPS *
           (state->kind == DOT ? state->dot.job.tiles : ALIGN_UNROLL * (double)state->job.rounds);
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    AlignJob *job = &state->job;
    job->rounds = trial_repeats(trial, job->rounds);
    state->dot.job.tiles = trial_repeats(trial, state->dot.job.tiles);
    trial->counted_units = elements_a_block(state) * job->blocks;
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
    trial_report(trial, CYCLES, timing->cycles.median / elements_a_block(state), timing->cycles);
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
        values[PREDICTED] = predicted_wavefronts(state);
        values[GLOBAL_EXPECTED] = 0;
    }
    if (fabs(values[LOADS] + values[STORES] - values[REQUESTS_EXPECTED]) > 0.01 ||
        fabs(values[GLOBAL] - values[GLOBAL_EXPECTED]) > 1)
        trial_flag(trial, FLAG_DISAGREES);
    return true;
}

static double cycles(const Table *rows, const char *where) {
    return metric_span(rows, "cycles_per_element", "%s", where).median;
}

static void findings(const Table *rows, Text *lines) {
    const double aligned = cycles(rows, "case=offset width=16 offset=0");
    const double shifted = cycles(rows, "case=offset width=16 offset=4");
    if (!isnan(aligned + shifted))
        text_add(lines, "A 16-byte element costs %.1f cycles when aligned, and %.1f at offset 4.\n",
                 aligned, shifted);
    const double loose = cycles(rows, "case=static4 offset=3");
    const double strict = cycles(rows, "case=static16 offset=3");
    if (!isnan(loose + strict))
        text_add(lines,
                 "Behind 3 static bytes, four words cost %.1f cycles with __align__(4) and %.1f "
                 "with __align__(16).\n",
                 loose, strict);
    const double records[] = {cycles(rows, "case=struct12"), cycles(rows, "case=struct16"),
                              cycles(rows, "case=separate")};
    if (!isnan(records[0] + records[1] + records[2]))
        text_add(lines,
                 "Three words cost %.1f cycles as a 12-byte struct, %.1f padded to 16, and %.1f in "
                 "separate arrays.\n",
                 records[0], records[1], records[2]);
    const Span dot = metric_span(rows, "global_bytes", "case=dot");
    if (dot.count)
        text_add(lines,
                 "A warp of the dot product loads up to %.0f global bytes a step; arithmetic "
                 "expects %s.\n",
                 dot.most, table_text(rows, dot.most_row, "global_bytes_expected"));
}

const Benchmark align_benchmark = {
    .name = "align",
    .question = "What does alignment change: of a base, a declaration or a struct?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .grids = {WORDS("case=offset offset=0..16", "case=" DECLARED " offset=0,3", "case=" RECORDS,
                    "case=dot offset=0,16,32"),
              WORDS("case=offset offset=0..32", "case=" DECLARED " offset=0,1,3,17,129",
                    "case=" RECORDS, "case=dot width=4,8,16 offset=0..128+16")},
    .state_bytes = sizeof(State),
    .settle = settle,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
