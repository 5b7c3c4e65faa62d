// Counting keys into bins, timed from clearing the bins to the last merge. `read` is the speed
// limit and `cub` the baseline; both see the same keys as every other strategy.
#include "bench/histogram/spec.h"

#include "bench/histogram/key_check.h"
#include "bench/histogram/ranking.h"
#include "bench/support/distribution.h"
#include "harness/base/file.h"

#define DISTRIBUTIONS "uniform,zipf,constant,onebank"
#define FEW_BINS "read,cub,auto,global,aggregated,block,warp,lane,scrambled"
#define HEADLINE_BINS "256,1Ki,4Ki,48Ki,64Ki,256Ki,1Mi"

static const Axis axes[] = {
    [KEY] = {.name = "key",
             .title = "Key type",
             .help = "the keys' type; a .npy file brings its own",
             .kind = AXIS_CHOICE,
             .choices = CHOICES([KEY_U8] = "u8", [KEY_U16] = "u16", [KEY_U32] = "u32"),
             .quick = "u32"},
    [BINS] = {.name = "bins",
              .title = "Bins",
              .help = "the number of 32-bit counters; every key is below it",
              .kind = AXIS_NUMBER,
              .min = 2,
              .max = MAX_BINS,
              .quick = "256",
              .full = HEADLINE_BINS},
    [DATA] = {.name = "data",
              .title = "Keys",
              .help = "a distribution of keys, or the path of a .npy or raw file of them",
              .kind = AXIS_TEXT,
              .choices = distribution_names,
              .quick = DISTRIBUTIONS,
              .full = DISTRIBUTIONS ",sorted"},
    [BYTES] = {.name = "bytes",
               .title = "Input size",
               .unit = "bytes",
               .help = "bytes of input; a file brings its own size",
               .kind = AXIS_NUMBER,
               .min = 1,
               .max = 16 * GIB,
               .quick = "256Mi",
               .full = "1Gi"},
    [STRATEGY] = {.name = "strategy",
                  .title = "Strategy",
                  .help = "how the keys are counted; docs/histograms.md describes each",
                  .kind = AXIS_CHOICE,
                  .choices = strategy_names,
                  .quick = FEW_BINS,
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
    [GB_PER_S] = {.name = "gb_per_s",
                  .title = "Throughput",
                  .unit = "GB/s",
                  .help = "input bytes divided by the whole time",
                  .better = BETTER_HIGHER,
                  .basis = BASIS_GPU},
    [BYTES_PER_CLOCK] = {.name = "bytes_per_clock_sm",
                         .title = "Throughput per SM",
                         .unit = "bytes/clock/SM",
                         .help = "input bytes per clock per SM",
                         .better = BETTER_HIGHER},
    [KEYS] = {.name = "keys",
              .title = "Keys counted",
              .unit = "keys",
              .help = "the number of keys; fewer than asked for if the row is flagged shrunk"},
    [KERNEL] = {.name = "kernel",
                .title = "Kernel",
                .unit = "",
                .help = "the strategy that ran, which tells what auto chose",
                .choices = strategy_names},
    [WAVEFRONTS] = {.name = "wavefronts",
                    .title = "Counted wavefronts",
                    .unit = "wavefronts",
                    .help = "shared-memory wavefronts counted per 32 keys",
                    .better = BETTER_LOWER,
                    .counter = WAVEFRONTS_COUNTER},
    [CONFLICTS] = {.name = "conflicts",
                   .title = "Counted conflicts",
                   .unit = "conflicts",
                   .help = "bank conflicts counted per 32 keys",
                   .better = BETTER_LOWER,
                   .counter = CONFLICTS_COUNTER},
    [INSTRUCTIONS] = {.name = "instructions",
                      .title = "Instructions",
                      .unit = "instructions",
                      .help = "instructions counted per 32 keys",
                      .better = BETTER_LOWER,
                      .counter = INSTRUCTIONS_COUNTER},
    [DRAM_BYTES] = {.name = "dram_bytes",
                    .title = "DRAM traffic",
                    .unit = "bytes",
                    .help = "DRAM bytes counted per 32 keys",
                    .better = BETTER_LOWER,
                    .counter = DRAM_BYTES_COUNTER},
    [L2_BYTES] = {.name = "l2_bytes",
                  .title = "L2 traffic",
                  .unit = "bytes",
                  .help = "L2 bytes counted per 32 keys",
                  .better = BETTER_LOWER,
                  .counter = "lts__t_bytes.sum"},
    {0},
};

static const Figure figures[] = {
    {.name = "speed",
     .title = "Histogram speed by bins, 1 GiB of u32 keys",
     .kind = FIGURE_LINES,
     .where = "key=u32 bytes=1073741824 strategy=read,cub,auto data=" DISTRIBUTIONS,
     .x = "bins",
     .y = "gb_per_s",
     .series = "strategy",
     .panels = "data",
     .log_x = true},
    {.name = "strategies",
     .title = "256 bins of u8 keys by strategy, 256 MiB",
     .kind = FIGURE_BARS,
     .where = "key=u8 bins=256 bytes=268435456 data=" DISTRIBUTIONS,
     .x = "strategy",
     .y = "gb_per_s",
     .panels = "data"},
    {.name = "crossover",
     .title = "Shared against global atomics by bins, 256 MiB of u32 keys",
     .kind = FIGURE_LINES,
     .where = "key=u32 bytes=268435456 data=uniform,zipf "
              "strategy=global,lane,scrambled,sliced,packed16,packed8,partition,cluster",
     .x = "bins",
     .y = "gb_per_s",
     .series = "strategy",
     .panels = "data",
     .log_x = true,
     .log_y = true},
    {.name = "map",
     .title = "GB/s of every strategy, 256 MiB of u32 keys",
     .kind = FIGURE_HEAT_MAP,
     .where = "key=u32 bytes=268435456 data=" DISTRIBUTIONS
              " bins=2,16,64,256,1024,4096,16384,65536,262144,1048576",
     .x = "bins",
     .y = "gb_per_s",
     .series = "strategy",
     .panels = "data",
     .log_y = true},
    {.name = "length",
     .title = "Histogram speed by input size, uniform u32 keys",
     .kind = FIGURE_LINES,
     .where = "key=u32 data=uniform bins=256,65536 strategy=read,cub,auto",
     .x = "bytes",
     .y = "gb_per_s",
     .series = "strategy",
     .panels = "bins",
     .log_x = true,
     .log_y = true},
    {0},
};

static const Headline headlines[] = {
    {.title = "Plain read of 1 GiB",
     .metric = "gb_per_s",
     .where = "key=u32 bins=256 data=uniform bytes=1073741824 strategy=read"},
    {.title = "Histogram of 1 GiB, 65,536 bins",
     .metric = "gb_per_s",
     .where = "key=u32 bins=65536 data=uniform bytes=1073741824 strategy=auto"},
    {.title = "The same with CUB",
     .metric = "gb_per_s",
     .where = "key=u32 bins=65536 data=uniform bytes=1073741824 strategy=cub"},
    {0},
};

static bool normalize(Point *point, Normalization *context) {
    const char *data = point->text[DATA];
    int distribution = 0;
    if (choose_word(distribution_names, data, "data", &distribution, &context->error)) {
        text_add(&context->rewritten[DATA], "%s", distribution_names[distribution]);
        return true;
    }
    if (!file_exists(data))
        return FAIL_IN(&context->error, "no such file or distribution");
    int key_bytes = 1 << point->value[KEY];
    int64_t count = 0;
    if (!histogram_check_file(data, (uint32_t)point->value[BINS], &key_bytes, &count,
                              &context->error))
        return false;
    point->value[KEY] = key_bytes / 2;
    point->value[BYTES] = count * key_bytes;
    return true;
}

static double estimate(const Point *point) {
    const double launches = 10;
    const double keys = (double)(point->value[BYTES] >> point->value[KEY]);
    const int64_t strategy = point->value[STRATEGY];
    double keys_per_second = 4e11;
    if (strategy == STRATEGY_GLOBAL)
        keys_per_second = point->value[BINS] <= 4096 ? 3e9 : 6e9;
    else if (strategy == STRATEGY_AGGREGATED || strategy == STRATEGY_CLUSTER ||
             (strategy == STRATEGY_CUB && point->value[BINS] > 256))
        keys_per_second = 2e10;
    return launches * keys / keys_per_second + (double)point->value[BINS] * 2e-8;
}

const Benchmark histogram_spec = {
    .name = "histogram",
    .question =
        "Shared or global atomics: which histogram is fastest, and how near is it to a plain read?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .headlines = headlines,
    .grids = {[PRESET_QUICK] = quick_grid, [PRESET_FULL] = full_grid},
    .normalize = normalize,
    .estimate = estimate,
    .findings = histogram_findings,
    .ranking = histogram_ranking,
};
