// A transpose reads a tile by rows and writes it by columns, which is where conflicts bite.
#include "kernels/transpose.h"
#include "bench/benchmarks.h"

enum { ELEMENT, ROWS, COLS, VARIANT };
enum { GB_PER_S, BYTES_PER_CLOCK, WAVEFRONTS, CONFLICTS, DRAM_BYTES };

static const Axis axes[] = {
    [ELEMENT] = {"element", "bytes: 2, 4 or 8", AXIS_NUMBER, 2, 8, .quick = "2,4,8"},
    [ROWS] = {"rows", "of the input", AXIS_NUMBER, 1, 32 * KIB, .quick = "8Ki"},
    [COLS] = {"cols", "of the input", AXIS_NUMBER, 1, 32 * KIB, .quick = "8Ki"},
    [VARIANT] = {"variant", "copy is cudaMemcpy on the device, and naive has no tile", AXIS_CHOICE,
                 .choices = WORDS("copy", "naive", "tile", "padded", "swizzled"),
                 .quick = "copy,naive,tile,padded,swizzled"},
    {0},
};

static const Metric metrics[] = {
    [GB_PER_S] = {"gb_per_s", "GB/s", "bytes read plus bytes written", BETTER_HIGHER,
                  .basis = BASIS_GPU},
    [BYTES_PER_CLOCK] = {"bytes_per_clock_sm", "bytes/clock/SM", "the same, for each clock and SM",
                         BETTER_HIGHER},
    [WAVEFRONTS] = {"wavefronts", "wavefronts", "counted, for 32 elements", BETTER_LOWER,
                    WAVEFRONTS_COUNTER},
    [CONFLICTS] = {"conflicts", "conflicts", "counted, for 32 elements", BETTER_LOWER,
                   CONFLICTS_COUNTER},
    [DRAM_BYTES] = {"dram_bytes", "bytes", "counted, for 32 elements", BETTER_LOWER,
                    DRAM_BYTES_COUNTER},
    {0},
};

static const Figure figures[] = {
    {"square", "Transposing 8192 x 8192 elements", FIGURE_BARS, "rows=8192 cols=8192", "variant",
     "gb_per_s", .panels = "element"},
    {"ragged", "Transposing 8191 x 4099 elements", FIGURE_BARS, "rows=8191 cols=4099", "variant",
     "gb_per_s", .panels = "element"},
    {0},
};

static const Headline headlines[] = {
    {"Transpose of floats, padded tile", "gb_per_s",
     "element=4 rows=8192 cols=8192 variant=padded"},
    {0},
};

static bool settle(Point *point, Settling *settling) {
    const int64_t bytes = point->value[ELEMENT];
    return is_power_of_two(bytes) ||
           FAIL(&settling->error, "element=%d: choose from 2, 4, 8", (int)bytes);
}

static double estimate(const Point *point) {
    return 4e-10 * (double)(point->value[ROWS] * point->value[COLS]);
}

static size_t matrix_bytes(const TransposeJob *job) {
    return (size_t)job->rows * job->cols * (size_t)job->element_bytes;
}

typedef struct {
    TransposeJob job;
    bool shrunk;
} State;

static bool plan(const Point *point, const DeviceLimits *device, void *opaque, Error *why_not) {
    (void)why_not;
    State *state = opaque;
    TransposeJob *job = &state->job;
    *job = (TransposeJob){.variant = (TransposeVariant)point->value[VARIANT],
                          .element_bytes = (int)point->value[ELEMENT],
                          .rows = (uint32_t)point->value[ROWS],
                          .cols = (uint32_t)point->value[COLS]};
    for (; job->rows > 1 && !input_fits(device, (int64_t)matrix_bytes(job)); job->rows /= 2)
        state->shrunk = true;
    return true;
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    TransposeJob *job = &state->job;
    job->seed = (uint32_t)trial->seed;
    job->rows = (uint32_t)trial_repeats(trial, (int)job->rows);
    trial->counted_units = (double)job->rows * job->cols / WARP;
    trial->cold_cache = needs_cold_cache(trial->device, (int64_t)matrix_bytes(job));
    if (state->shrunk)
        trial_flag(trial, FLAG_SHRUNK);
    job->in = trial_buffer(trial, matrix_bytes(job));
    job->out = trial_output(trial, matrix_bytes(job));
    job->mistakes = trial_output(trial, sizeof *job->mistakes);
    return job->mistakes && trial_cuda(trial, transpose_fill_launch(job));
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, transpose_launch(&((State *)trial->state)->job));
}

static bool check(Trial *trial) {
    const TransposeJob *job = &((State *)trial->state)->job;
    const uint32_t *mistakes = trial_cuda(trial, transpose_check_launch(job))
                                   ? trial_fetch(trial, job->mistakes, sizeof *mistakes)
                                   : NULL;
    return mistakes &&
           (*mistakes == 0 || TRIAL_FAIL(trial, STATUS_WRONG, "%u elements are wrong", *mistakes));
}

static bool conclude(Trial *trial, const Timing *timing) {
    double *values = trial->result->metrics;
    trial_report(trial, GB_PER_S,
                 gb_per_second(2 * (double)matrix_bytes(&((State *)trial->state)->job), timing),
                 timing->microseconds);
    values[BYTES_PER_CLOCK] = per_clock_and_sm(values[GB_PER_S], trial, timing);
    return true;
}

static void findings(const Table *rows, Text *lines) {
    for (int element = 2; element <= 8; element *= 2) {
        double share[TRANSPOSE_SWIZZLED + 1];
        double sum = 0;
        for (int variant = 0; variant <= TRANSPOSE_SWIZZLED; variant++)
            sum += share[variant] =
                metric_span(rows, "gb_per_s", "rows=8192 cols=8192 element=%d variant=%s", element,
                            axes[VARIANT].choices[variant])
                    .median;
        const double percent = share[TRANSPOSE_COPY] / 100;
        if (!isnan(sum))
            text_add(lines,
                     "%d-byte elements, as a share of a copy: no tile %.0f%%, plain tile %.0f%%, "
                     "padded %.0f%%, swizzled %.0f%%.\n",
                     element, share[TRANSPOSE_NAIVE] / percent, share[TRANSPOSE_TILE] / percent,
                     share[TRANSPOSE_PADDED] / percent, share[TRANSPOSE_SWIZZLED] / percent);
    }
}

const Benchmark transpose_benchmark = {
    .name = "transpose",
    .question = "What do bank conflicts cost in a real kernel?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .headlines = headlines,
    .grids = {[PRESET_FULL] =
                  WORDS("rows=8Ki cols=8Ki", "rows=8191 cols=4099", "rows=1000 cols=777")},
    .state_bytes = sizeof(State),
    .settle = settle,
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
