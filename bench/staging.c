// A stencil reads every word `reuse` times. Read directly, the repeats hit in L1; staged, they hit
// in shared memory, after a copy and two barriers.
#include "kernels/staging.h"
#include "bench/benchmarks.h"

#include <string.h>

enum { METHOD, REUSE };
enum { GB_PER_S, CYCLES, WAVEFRONTS, DRAM_BYTES };

static const Axis axes[] = {
    [METHOD] = {"method", "global reads directly; the others fill a shared tile", AXIS_CHOICE,
                .choices = WORDS("global", "loads", "cp_async", "bulk"),
                .quick = "global,loads,cp_async,bulk"},
    [REUSE] = {"reuse", "reads of each word", AXIS_NUMBER, 1, STAGING_MAX_REUSE, .quick = "1..64*2",
               .full = "1..8,10,12,16,24,32,48,64"},
    {0},
};

static const Metric metrics[] = {
    [GB_PER_S] = {"gb_per_s", "GB/s", "input bytes over the whole time", BETTER_HIGHER,
                  .basis = BASIS_GPU},
    [CYCLES] = {"cycles_per_read", "cycles", "an SM's cycles for each warp-wide read",
                BETTER_LOWER},
    [WAVEFRONTS] = {"wavefronts", "wavefronts", "counted in shared memory, for 32 words of input",
                    BETTER_LOWER, WAVEFRONTS_COUNTER},
    [DRAM_BYTES] = {"dram_bytes", "bytes", "counted, for 32 words of input", BETTER_LOWER,
                    DRAM_BYTES_COUNTER},
    {0},
};

static const Figure figures[] = {
    {"reuse", "A stencil over 256 MiB, by reads of each word", FIGURE_LINES, "", "reuse",
     "gb_per_s", "method", .log_x = true},
    {0},
};

enum { TILES = 16384 };

// The stencil is linear, so the words' sums by place in a block are all that the check needs.
static struct {
    uint32_t seed;
    int tiles;
    uint32_t sums[STAGING_THREADS + STAGING_MAX_REUSE];
} input;

static double estimate(const Point *point) {
    return 0.002 + 2e-4 * (double)point->value[REUSE];
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    StagingJob *job = state;
    *job = (StagingJob){.method = (StagingMethod)point->value[METHOD],
                        .reuse = (int)point->value[REUSE]};
    return (job->method != STAGING_CP_ASYNC || needs_arch(device, 80, "cp.async", why_not)) &&
           (job->method != STAGING_BULK || needs_arch(device, 90, "a bulk copy", why_not));
}

static void sum_input(int tiles, uint32_t seed) {
    if (input.tiles == tiles && input.seed == seed)
        return;
    memset(&input, 0, sizeof input);
    input.tiles = tiles;
    input.seed = seed;
    for (uint32_t row = 0; row < (uint32_t)tiles * STAGING_TILE_WORDS; row += STAGING_THREADS)
        for (uint32_t place = 0; place < COUNT_OF(input.sums); place++)
            input.sums[place] += seeded_word(row + place, seed);
}

static double input_words(const StagingJob *job) {
    return (double)job->tiles * STAGING_TILE_WORDS;
}

static bool set_up(Trial *trial) {
    StagingJob *job = trial->state;
    job->tiles = trial_repeats(trial, TILES);
    sum_input(job->tiles, (uint32_t)trial->seed);
    trial->counted_units = input_words(job) / WARP;
    const size_t count = (size_t)input_words(job) + STAGING_MAX_REUSE;
    uint32_t *words = trial_buffer(trial, count * sizeof *words);
    int blocks_per_sm = 1;
    if (!words || !trial_cuda(trial, staging_blocks_per_sm(job, &blocks_per_sm)))
        return false;
    job->blocks = blocks_per_sm * trial->device->sms;
    job->words = words;
    job->out = trial_output(trial, (size_t)job->blocks * STAGING_THREADS * sizeof *job->out);
    return job->out && trial_cuda(trial, fill_launch(words, count, input.seed, ~0U));
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, staging_launch(trial->state));
}

static bool check(Trial *trial) {
    const StagingJob *job = trial->state;
    const uint32_t *out =
        trial_fetch(trial, job->out, (size_t)job->blocks * STAGING_THREADS * sizeof *out);
    for (int thread = 0; out && thread < STAGING_THREADS; thread++) {
        uint32_t actual = 0;
        uint32_t expected = 0;
        for (int block = 0; block < job->blocks; block++)
            actual += out[block * STAGING_THREADS + thread];
        for (int r = 0; r < job->reuse; r++)
            expected += input.sums[thread + r] * (uint32_t)(2 * r + 1);
        if (actual != expected)
            return TRIAL_FAIL(trial, STATUS_WRONG, "thread %d sums to %u, expected %u", thread,
                              actual, expected);
    }
    return out != NULL;
}

static bool conclude(Trial *trial, const Timing *timing) {
    const StagingJob *job = trial->state;
    double *values = trial->result->metrics;
    trial_report(trial, GB_PER_S, gb_per_second(4 * input_words(job), timing),
                 timing->microseconds);
    values[CYCLES] = 4 * WARP / per_clock_and_sm(values[GB_PER_S], trial, timing) / job->reuse;
    return true;
}

static void findings(const Table *rows, Text *lines) {
    const double clear_gain = 1.05;
    for (const char *const *method = axes[METHOD].choices + 1; *method; method++) {
        int break_even = 0;
        int last = 0;
        double gain = NAN;
        for (int reuse = 1; reuse <= STAGING_MAX_REUSE; reuse++) {
            const double ratio =
                metric_span(rows, "gb_per_s", "method=%s reuse=%d", *method, reuse).median /
                metric_span(rows, "gb_per_s", "method=global reuse=%d", reuse).median;
            if (isnan(ratio))
                continue;
            gain = ratio;
            last = reuse;
            if (ratio < clear_gain || !break_even)
                break_even = ratio < clear_gain ? 0 : reuse;
        }
        if (break_even)
            text_add(lines,
                     "Staging by %s is over 5%% faster than global from reuse %d on, and %.2f "
                     "times as fast at %d.\n",
                     *method, break_even, gain, last);
        else if (last)
            text_add(
                lines,
                "Staging by %s does not pay: at reuse %d it is %.2f times as fast as global.\n",
                *method, last, gain);
    }
}

const Benchmark staging_benchmark = {
    .name = "staging",
    .question = "When is staging through shared memory faster than reading global memory?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .state_bytes = sizeof(StagingJob),
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
