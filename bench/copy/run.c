#include "bench/copy/spec.h"

#include "bench/support/run.h"
#include "harness/model/banks.h"

// The matrix holds this many tiles, whatever their shape.
enum { MATRIX_TILES = COPY_MATRIX_ROWS * COPY_MATRIX_ROW_BYTES / COPY_TILE_BYTES };
enum { MATRIX_WORDS = COPY_MATRIX_ROWS * COPY_MATRIX_PITCH / 4, TILE_WORDS = COPY_TILE_BYTES / 4 };
// Enough that starting the pipeline stays under 1% of the loop.
enum { PIPELINED_TILES = 384, LONE_TILES = 96 };
// The kernel's static shared memory.
enum { BARRIER_BYTES = COPY_ASYNC_BUFFERS * sizeof(uint64_t) };

typedef struct {
    CopyJob job;
    uint32_t seed;
    // Of each tile of the matrix: the word that each thread samples, and its part of the checksum.
    uint32_t samples[MATRIX_TILES][COPY_THREADS], checksums[MATRIX_TILES][COPY_THREADS];
    uint32_t expected[MATRIX_TILES][COPY_THREADS]; // by block; later blocks repeat them
} State;

static CopyLayout layout_of(const Point *point) {
    static const CopyLayout layouts[] = {
        [LAYOUT_PLAIN] = {.padding = 0},
        [LAYOUT_PAD16] = {.padding = 16},
        [LAYOUT_PAD32] = {.padding = 32},
        [LAYOUT_SWIZZLE32] = {.strip_bytes = 32, .swizzle_bytes = 32},
        [LAYOUT_SWIZZLE64] = {.strip_bytes = 64, .swizzle_bytes = 64},
        [LAYOUT_SWIZZLE128] = {.strip_bytes = 128, .swizzle_bytes = 128},
        [LAYOUT_COLUMNS] = {.strip_bytes = COPY_CHUNK},
    };
    CopyLayout layout = layouts[point->value[LAYOUT]];
    layout.row_bytes = (int)point->value[ROW_BYTES];
    layout.rows = COPY_TILE_BYTES / layout.row_bytes;
    layout.strip_bytes = layout.strip_bytes ? layout.strip_bytes : layout.row_bytes;
    return layout;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    CopyJob *job = &((State *)state)->job;
    *job = (CopyJob){.method = (CopyMethod)point->value[METHOD],
                     .layout = layout_of(point),
                     .box_rows = (int)point->value[BOX_ROWS],
                     .blocks = point->value[SMS] == SMS_ALL ? device->sms : 1};
    if (job->layout.swizzle_bytes > job->layout.row_bytes)
        return FAIL(why_not, "this swizzle needs rows of %d bytes or more",
                    job->layout.swizzle_bytes);
    if (job->method == COPY_TENSOR && job->layout.padding)
        return FAIL(why_not, "a tensor copy cannot leave padding between rows");
    return (job->method != COPY_TENSOR || needs_arch(device, 90, "a tensor copy", why_not)) &&
           (job->method == COPY_LOADS || needs_arch(device, 80, "cp.async", why_not)) &&
           fits_block(device, copy_shared_bytes(job) + BARRIER_BYTES, why_not);
}

static void read_tile(State *state, int tile) {
    const CopyLayout *layout = &state->job.layout;
    const CopyOrigin origin = copy_tile_origin(layout, tile);
    uint32_t words[TILE_WORDS] = {0};
    uint32_t count = 0;
    for (int row = origin.row; row < origin.row + layout->rows; row++)
        for (int byte = origin.byte; byte < origin.byte + layout->row_bytes; byte += 4, count++) {
            words[count] = seeded_word((uint32_t)(row * COPY_MATRIX_PITCH + byte) / 4, state->seed);
            state->checksums[tile][count % COPY_THREADS] += words[count] * (2 * count + 1);
        }
    for (size_t thread = 0; thread < COPY_THREADS; thread++)
        state->samples[tile][thread] = words[thread * COPY_SAMPLE_STEP];
}

// Sets the depth and length of the next launches, and what they must put out.
static void choose_pipeline(const Trial *trial, int depth, int tiles) {
    State *state = trial->state;
    CopyJob *job = &state->job;
    job->depth = depth;
    job->tiles = COPY_DEPTH * trial_repeats(trial, tiles / COPY_DEPTH);
    for (int block = 0; block < min64(job->blocks, MATRIX_TILES); block++) {
        uint32_t *expected = state->expected[block];
        const int last = (block + job->tiles - 1) % MATRIX_TILES;
        for (int thread = 0; thread < COPY_THREADS; thread++)
            expected[thread] = depth ? state->checksums[last][thread] : (uint32_t)job->tiles;
        for (int tile = block; depth && tile < block + job->tiles; tile++)
            for (int thread = 0; thread < COPY_THREADS; thread++)
                expected[thread] += state->samples[tile % MATRIX_TILES][thread];
    }
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    CopyJob *job = &state->job;
    state->seed = (uint32_t)trial->seed;
    for (int tile = 0; tile < MATRIX_TILES; tile++)
        read_tile(state, tile);
    choose_pipeline(trial, COPY_DEPTH, PIPELINED_TILES);
    trial->counted_units = (double)job->blocks * job->tiles * COPY_TILE_BYTES;
    uint32_t *matrix = trial_buffer(trial, MATRIX_WORDS * sizeof *matrix);
    job->matrix = (const char *)matrix;
    return matrix && trial_cuda(trial, fill_launch(matrix, MATRIX_WORDS, state->seed, ~0U)) &&
           trial_block_outputs(trial, job->blocks, COPY_THREADS, &job->out, &job->clocks);
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, copy_launch(&((State *)trial->state)->job));
}

static bool check(Trial *trial) {
    const State *state = trial->state;
    const size_t blocks = (size_t)state->job.blocks;
    for (size_t first = 0; first < blocks; first += MATRIX_TILES) {
        const size_t count = (size_t)min64(MATRIX_TILES, (int64_t)(blocks - first));
        if (!trial_expect(trial, state->job.out + first * COPY_THREADS,
                          (const uint32_t *)state->expected, count * COPY_THREADS, 1))
            return false;
    }
    return true;
}

static bool measure_lone_tiles(Trial *trial, int depth, int tiles, int metric) {
    Estimate cycles;
    choose_pipeline(trial, depth, tiles);
    if (!trial_measure_cycles(trial, launch, check, &cycles))
        return false;
    trial_report(trial, metric, cycles.median / ((State *)trial->state)->job.tiles, cycles);
    return true;
}

// The requests that fill a tile, by the rule for cp.async.cg; NaN where there is none.
static double predicted_cycles(const CopyLayout *layout, int arch) {
    const Rule rule = rule_for_arch(arch);
    double cycles = 0;
    for (int first = 0; first < COPY_TILE_BYTES; first += WARP * COPY_CHUNK) {
        Request request = {.op = OP_CP_ASYNC_CG, .width = COPY_CHUNK};
        int32_t sources[WARP];
        for (int lane = 0; lane < WARP; lane++) {
            const int row = (first + lane * COPY_CHUNK) / layout->row_bytes;
            const int byte = (first + lane * COPY_CHUNK) % layout->row_bytes;
            request.offsets[lane] = copy_tile_offset(layout, row, byte);
            sources[lane] = row * COPY_MATRIX_PITCH + byte;
        }
        const Cost cost = predict_copy_cost(&rule, &request, sources);
        cycles += cost.known ? (double)cost.cycles : NAN;
    }
    return cycles;
}

static bool conclude(Trial *trial, const Timing *timing) {
    const CopyJob *job = &((State *)trial->state)->job;
    const double cycles = timing->cycles.median / job->tiles;
    trial->result->metrics[CYCLES] = cycles;
    if (job->method == COPY_CG && job->blocks == 1)
        trial->result->metrics[CYCLES_PREDICTED] =
            predicted_cycles(&job->layout, trial->device->arch);
    trial_report(trial, BYTES_PER_CLOCK, COPY_TILE_BYTES / cycles, timing->cycles);
    return measure_lone_tiles(trial, 1, LONE_TILES, LATENCY) &&
           measure_lone_tiles(trial, 0, PIPELINED_TILES, BARRIER);
}

const Runner copy_runner = {
    .state_bytes = sizeof(State),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
