// Counting keys into bins, timed from clearing the bins to the last merge. `read` is the speed
// limit and `cub` the baseline; both see the same keys as every other strategy.
#include "bench/support/distribution.h"
#include "bench/support/histogram_input.h"
#include "bench/support/histogram_plan.h"
#include "bench/support/histogram_ranking.h"
#include "harness/base/file.h"

enum { KEY, BINS, DATA, BYTES, STRATEGY };
enum {
    GB_PER_S,
    BYTES_PER_CLOCK,
    KEYS,
    KERNEL,
    WAVEFRONTS,
    CONFLICTS,
    INSTRUCTIONS,
    DRAM_BYTES,
    L2_BYTES
};

#define DISTRIBUTIONS "uniform,zipf,constant,onebank"
#define FEW_BINS "read,cub,auto,global,aggregated,block,warp,lane,scrambled"
#define HEADLINE_BINS "256,1Ki,4Ki,48Ki,64Ki,256Ki,1Mi"

static const Axis axes[] = {
    [KEY] = {"key", "the keys' type; a .npy file brings its own", AXIS_CHOICE,
             .choices = WORDS("u8", "u16", "u32"), .quick = "u32"},
    [BINS] = {"bins", "32-bit counters; every key is below this", AXIS_NUMBER, 2, MAX_BINS,
              .quick = "256", .full = HEADLINE_BINS},
    [DATA] = {"data", "a distribution, or the path of a .npy or raw file of keys", AXIS_TEXT,
              .choices = distribution_names, .quick = DISTRIBUTIONS,
              .full = DISTRIBUTIONS ",sorted"},
    [BYTES] = {"bytes", "of input; a file brings its own", AXIS_NUMBER, 1, 16 * GIB,
               .quick = "256Mi", .full = "1Gi"},
    [STRATEGY] = {"strategy", "docs/histograms.md describes each", AXIS_CHOICE,
                  .choices = strategy_names, .quick = FEW_BINS,
                  .full = FEW_BINS ",optin,sliced,packed16,packed8,partition,cluster"},
    {0},
};

static const char *const quick_grid[] = {
    "key=u8 bytes=256Mi data=uniform,onebank",
    "key=u8 bytes=1Gi strategy=read,cub,auto,lane",
    "bins=256,4Ki,64Ki,1Mi data=uniform,zipf bytes=1Gi strategy=read,cub,auto",
    // The most bins that one scrambled copy of 227 KiB holds, and one more.
    "bins=56299,56300 data=uniform strategy=read,auto",
    NULL,
};

static const char *const full_grid[] = {
    // The headline cases, and the same on small inputs.
    "key=u8 bins=256 bytes=1Mi,16Mi,1Gi data=" DISTRIBUTIONS " strategy=read,cub,auto,lane",
    "bytes=1Mi,16Mi,1Gi data=" DISTRIBUTIONS " strategy=read,cub,auto",
    "bins=256 data=" DISTRIBUTIONS " strategy=lane",
    "bins=256,64Ki bytes=1Mi..1Gi*4 data=uniform strategy=read,cub,auto",
    // The map of all strategies.
    "key=u8 bins=256 bytes=256Mi strategy=" FEW_BINS,
    "key=u16 bins=256,4Ki,64Ki bytes=256Mi data=uniform,zipf",
    "bins=2,16..1Mi*4 bytes=256Mi",
    // Around the places where a strategy ends or auto changes, with 227 KiB a block.
    "bins=256,257,1816,1817,12288,12289,56298,56299,58112,58113,112512,112513,262145,450048,450049 "
    "bytes=256Mi data=uniform strategy=read,auto,block,optin,lane,scrambled,sliced,packed16,"
    "packed8,partition,cluster",
    // A ragged length.
    "key=u8,u16,u32 bins=251 bytes=10000019 data=zipf",
    NULL,
};

static const Metric metrics[] = {
    [GB_PER_S] = {"gb_per_s", "GB/s", "input bytes over the whole time", BETTER_HIGHER,
                  .basis = BASIS_GPU},
    [BYTES_PER_CLOCK] = {"bytes_per_clock_sm", "bytes/clock/SM", "the same, for each clock and SM",
                         BETTER_HIGHER},
    [KEYS] = {"keys", "keys", "how many were counted; fewer than asked if flagged shrunk"},
    [KERNEL] = {"kernel", "", "the strategy that ran, which tells what auto chose",
                .words = strategy_names},
    [WAVEFRONTS] = {"wavefronts", "wavefronts", "counted, for 32 keys", BETTER_LOWER,
                    WAVEFRONTS_COUNTER},
    [CONFLICTS] = {"conflicts", "conflicts", "counted, for 32 keys", BETTER_LOWER,
                   CONFLICTS_COUNTER},
    [INSTRUCTIONS] = {"instructions", "instructions", "counted, for 32 keys", BETTER_LOWER,
                      INSTRUCTIONS_COUNTER},
    [DRAM_BYTES] = {"dram_bytes", "bytes", "counted, for 32 keys", BETTER_LOWER,
                    DRAM_BYTES_COUNTER},
    [L2_BYTES] = {"l2_bytes", "bytes", "counted, for 32 keys", BETTER_LOWER, "lts__t_bytes.sum"},
    {0},
};

static const Figure figures[] = {
    {"speed", "Histogram speed by bins, 1 GiB of u32 keys", FIGURE_LINES,
     "key=u32 bytes=1073741824 strategy=read,cub,auto data=" DISTRIBUTIONS, "bins", "gb_per_s",
     "strategy", "data", .log_x = true},
    {"strategies", "256 bins of u8 keys by strategy, 256 MiB", FIGURE_BARS,
     "key=u8 bins=256 bytes=268435456 data=" DISTRIBUTIONS, "strategy", "gb_per_s",
     .panels = "data"},
    {"crossover", "Shared against global atomics by bins, 256 MiB of u32 keys", FIGURE_LINES,
     "key=u32 bytes=268435456 data=uniform,zipf "
     "strategy=global,lane,scrambled,sliced,packed16,packed8,partition,cluster",
     "bins", "gb_per_s", "strategy", "data", .log_x = true, .log_y = true},
    {"map", "GB/s of every strategy, 256 MiB of u32 keys", FIGURE_HEAT_MAP,
     "key=u32 bytes=268435456 data=" DISTRIBUTIONS
     " bins=2,16,64,256,1024,4096,16384,65536,262144,1048576",
     "bins", "gb_per_s", "strategy", "data", .log_y = true},
    {"length", "Histogram speed by input size, uniform u32 keys", FIGURE_LINES,
     "key=u32 data=uniform bins=256,65536 strategy=read,cub,auto", "bytes", "gb_per_s", "strategy",
     "bins", .log_x = true, .log_y = true},
    {0},
};

static const Headline headlines[] = {
    {"Plain read of 1 GiB", "gb_per_s",
     "key=u32 bins=256 data=uniform bytes=1073741824 strategy=read"},
    {"Histogram of 1 GiB, 65,536 bins", "gb_per_s",
     "key=u32 bins=65536 data=uniform bytes=1073741824 strategy=auto"},
    {"The same with CUB", "gb_per_s",
     "key=u32 bins=65536 data=uniform bytes=1073741824 strategy=cub"},
    {0},
};

typedef struct {
    Strategy strategy;
    HistogramJob job;
    bool shrunk;
    const uint32_t *expected;
} State;

static bool settle(Point *point, Settling *settling) {
    const char *data = point->text[DATA];
    int distribution = 0;
    if (choose_word(distribution_names, data, "data", &distribution, &settling->error)) {
        text_add(&settling->rewritten[DATA], "%s", distribution_names[distribution]);
        return true;
    }
    if (!file_exists(data))
        return FAIL_IN(&settling->error, "no such file or distribution");
    int key_bytes = 1 << point->value[KEY];
    int64_t count = 0;
    if (!histogram_check_file(data, (uint32_t)point->value[BINS], &key_bytes, &count,
                              &settling->error))
        return false;
    point->value[KEY] = key_bytes / 2;
    point->value[BYTES] = count * key_bytes;
    return true;
}

static double estimate(const Point *point) {
    const double launches = 10;
    const double keys = (double)(point->value[BYTES] >> point->value[KEY]);
    const int64_t strategy = point->value[STRATEGY];
    double keys_a_second = 4e11;
    if (strategy == STRATEGY_GLOBAL)
        keys_a_second = point->value[BINS] <= 4096 ? 3e9 : 6e9;
    else if (strategy == STRATEGY_AGGREGATED || strategy == STRATEGY_CLUSTER ||
             (strategy == STRATEGY_CUB && point->value[BINS] > 256))
        keys_a_second = 2e10;
    return launches * keys / keys_a_second + (double)point->value[BINS] * 2e-8;
}

static bool plan(const Point *point, const DeviceLimits *device, void *opaque, Error *why_not) {
    State *state = opaque;
    HistogramJob *job = &state->job;
    const char *key = axes[KEY].choices[point->value[KEY]];
    job->key_bytes = 1 << point->value[KEY];
    job->bins = (uint32_t)point->value[BINS];
    if (job->key_bytes < 4 && job->bins > 1U << 8 * job->key_bytes)
        return FAIL(why_not, "%s keys reach only %u bins", key, 1U << 8 * job->key_bytes);
    // One rule for all strategies keeps them comparable.
    int64_t bytes = point->value[BYTES];
    for (; !input_fits(device, bytes); bytes /= 2)
        state->shrunk = true;
    if (bytes < job->key_bytes || bytes / job->key_bytes > UINT32_MAX)
        return FAIL(why_not, "32-bit bins count from 1 to 2^32 - 1 keys");
    job->count = (uint32_t)(bytes / job->key_bytes);
    state->strategy = (Strategy)point->value[STRATEGY];
    if (state->strategy == STRATEGY_AUTO)
        state->strategy = choose_strategy(job, device);
    return shape_strategy(state->strategy, job, device, why_not);
}

static size_t output_words(const State *state) {
    return state->strategy == STRATEGY_READ ? (size_t)state->job.blocks * (FULL_BLOCK / WARP)
                                            : state->job.bins;
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    HistogramJob *job = &state->job;
    trial->counted_units = (double)job->count / WARP;
    trial->cold_cache = needs_cold_cache(trial->device, (int64_t)job->count * job->key_bytes);
    if (state->shrunk)
        trial_flag(trial, FLAG_SHRUNK);
    if (!histogram_load_keys(trial, trial->point->text[DATA], job, &state->expected) ||
        !(job->counts = trial_output(trial, output_words(state) * sizeof *job->counts)))
        return false;
    if (state->strategy == STRATEGY_CUB &&
        !trial_cuda(trial, histogram_cub_scratch(job, &job->scratch_bytes)))
        return false;
    job->scratch = job->scratch_bytes ? trial_buffer(trial, job->scratch_bytes) : NULL;
    return job->scratch || !job->scratch_bytes;
}

static bool launch(Trial *trial) {
    const State *state = trial->state;
    return trial_cuda(trial, strategy_launcher(state->strategy)(&state->job));
}

static bool check(Trial *trial) {
    const State *state = trial->state;
    if (state->strategy != STRATEGY_READ)
        return trial_expect(trial, state->job.counts, state->expected, state->job.bins, 1);
    uint32_t sum = 0;
    for (uint32_t bin = 0; bin < state->job.bins; bin++)
        sum += bin * state->expected[bin];
    return trial_expect_sum(trial, state->job.counts, output_words(state), sum);
}

static bool conclude(Trial *trial, const Timing *timing) {
    const State *state = trial->state;
    double *values = trial->result->metrics;
    trial_report(trial, GB_PER_S,
                 gb_per_second((double)state->job.count * state->job.key_bytes, timing),
                 timing->microseconds);
    values[BYTES_PER_CLOCK] = per_clock_and_sm(values[GB_PER_S], trial, timing);
    values[KEYS] = state->job.count;
    values[KERNEL] = state->strategy;
    return true;
}

const Benchmark histogram_benchmark = {
    .name = "histogram",
    .question =
        "Shared or global atomics: which histogram is fastest, and how near is it to a plain read?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .headlines = headlines,
    .grids = {quick_grid, full_grid},
    .state_bytes = sizeof(State),
    .settle = settle,
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = histogram_findings,
    .ranking = histogram_ranking,
};
