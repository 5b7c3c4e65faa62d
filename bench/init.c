// One block an SM sets a value or clears an array, again and again, with the barriers that go
// with it.
#include "kernels/init.h"
#include "bench/benchmarks.h"

enum { TASK, BYTES, THREADS };
enum { CYCLES, WAVEFRONTS };

static const Axis axes[] = {
    [TASK] = {"task", "a lone barrier, who sets one value, or how an array is cleared", AXIS_CHOICE,
              .choices = WORDS("barrier", "one_thread", "one_warp", "all_threads", "clear_words",
                               "clear_16"),
              .quick = "barrier,one_thread,one_warp,all_threads,clear_words,clear_16"},
    [BYTES] = {"bytes", "of the array that is cleared, rounded up to 16", AXIS_NUMBER, 1, MIB,
               .quick = "16Ki", .full = "1Ki,16Ki,48Ki"},
    [THREADS] = {"threads", "a block", AXIS_NUMBER, 1, FULL_BLOCK, .quick = "32,256,1024",
                 .full = "32..1024*2"},
    {0},
};

static const Metric metrics[] = {
    [CYCLES] = {"cycles", "cycles", "one barrier; or write, barrier, read and barrier",
                BETTER_LOWER, .basis = BASIS_CLOCK},
    [WAVEFRONTS] = {"wavefronts", "wavefronts", "counted, for the same", BETTER_LOWER,
                    WAVEFRONTS_COUNTER},
    {0},
};

static const Figure figures[] = {
    {"value", "Setting one shared value, and a lone barrier", FIGURE_LINES,
     "task=barrier,one_thread,one_warp,all_threads", "threads", "cycles", "task", .log_x = true},
    {"clear", "Clearing an array", FIGURE_LINES, "task=clear_words,clear_16", "threads", "cycles",
     "task", "bytes", .log_x = true, .log_y = true},
    {0},
};

static bool settle(Point *point, Settling *settling) {
    (void)settling;
    point->value[BYTES] =
        point->value[TASK] >= INIT_CLEAR_WORDS ? round_up(point->value[BYTES], 16) : 4;
    return true;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    *(InitJob *)state = (InitJob){.task = (InitTask)point->value[TASK],
                                  .bytes = (int)round_up(point->value[BYTES], 16),
                                  .blocks = device->sms,
                                  .threads = (int)point->value[THREADS]};
    return fits_block(device, point->value[BYTES], why_not);
}

static bool set_up(Trial *trial) {
    InitJob *job = trial->state;
    job->seed = (uint32_t)trial->seed;
    job->steps = INIT_UNROLL * trial_repeats(trial, job->task >= INIT_CLEAR_WORDS ? 64 : 512);
    trial->counted_units = (double)job->steps * job->blocks;
    return trial_block_outputs(trial, job->blocks, job->threads, &job->out, &job->clocks);
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, init_launch(trial->state));
}

static bool check(Trial *trial) {
    const InitJob *job = trial->state;
    const uint32_t steps = (uint32_t)job->steps;
    const uint32_t expected = steps * job->seed + steps * (steps - 1) / 2;
    return trial_expect(trial, job->out, &expected, 1, (size_t)job->blocks * (size_t)job->threads);
}

static bool conclude(Trial *trial, const Timing *timing) {
    trial_report(trial, CYCLES, timing->cycles.median / ((InitJob *)trial->state)->steps,
                 timing->cycles);
    return true;
}

static void findings(const Table *rows, Text *lines) {
    double cycles[INIT_CLEAR_VECTORS + 1];
    for (int task = 0; task <= INIT_CLEAR_VECTORS; task++)
        cycles[task] = metric_span(rows, "cycles", "task=%s threads=256 bytes=4,16384",
                                   axes[TASK].choices[task])
                           .median;
    const Span barrier = metric_span(rows, "cycles", "task=barrier");
    if (barrier.count > 1)
        text_add(lines, "__syncthreads costs from %.0f cycles (%s threads) to %.0f (%s).\n",
                 barrier.least, table_text(rows, barrier.least_row, "threads"), barrier.most,
                 table_text(rows, barrier.most_row, "threads"));
    if (!isnan(cycles[INIT_ONE_THREAD] + cycles[INIT_ONE_WARP] + cycles[INIT_ALL_THREADS]))
        text_add(lines,
                 "With 256 threads, setting and reading a value takes %.0f cycles from one thread, "
                 "%.0f from one warp and %.0f from all.\n",
                 cycles[INIT_ONE_THREAD], cycles[INIT_ONE_WARP], cycles[INIT_ALL_THREADS]);
    if (!isnan(cycles[INIT_CLEAR_WORDS] + cycles[INIT_CLEAR_VECTORS]))
        text_add(lines, "They clear 16 KiB in %.0f cycles by words, and %.0f by 16 bytes.\n",
                 cycles[INIT_CLEAR_WORDS], cycles[INIT_CLEAR_VECTORS]);
}

const Benchmark init_benchmark = {
    .name = "init",
    .question = "Who should set a shared value or clear an array, and what does a barrier cost?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .state_bytes = sizeof(InitJob),
    .settle = settle,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
