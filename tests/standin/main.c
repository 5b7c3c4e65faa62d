// The real program on the stand-in GPU, with one benchmark whose points meet the fate they name.
#include "bench/support/run.h"
#include "harness/cli/command.h"
#include "tests/standin/standin.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { NUMBER, FATE };
enum {
    FINE,
    SLOW,
    NOISY,
    SKIP,
    HUGE_BUFFER,
    WRONG,
    IDLE,
    LATER_WRONG,
    FAULT,
    CRASH,
    HANG,
    PROFILER_CRASH,
    UNLOADABLE,
    SHRINKS,
    LARGE_BUFFER,
    COLD,
    MOVES,
    STIRS,
    FLAKY
};
enum { RATE, COUNTED };

typedef struct {
    uint32_t *out;
    int launches;
} State;

static void prepare(const Point *points, size_t count, const DeviceLimits *device) {
    if (getenv("STANDIN_TRACE"))
        say("preparing %zu points from number %d on %s", count, (int)points->value[NUMBER],
            device->name);
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    (void)state;
    return needs_arch(device, point->value[FATE] == SKIP ? 1000 : 0, "this, \"quoted\",", why_not);
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    if (trial->point->value[FATE] == UNLOADABLE)
        return TRIAL_FAIL(trial, STATUS_ERROR, "it does not compile");
    if (trial->point->value[FATE] == SHRINKS && trial->point->value[NUMBER] > 4)
        trial_shrunk(trial, NUMBER, 4);
    trial->counted_units = 2;
    trial->has_dry_launch = true;
    state->out = trial_output(trial, trial->point->value[FATE] == HUGE_BUFFER ? 64 * GIB : 4);
    trial->cold_cache = trial->point->value[FATE] == COLD;
    return state->out &&
           trial_buffer(trial, trial->point->value[FATE] == LARGE_BUFFER ? 256 * MIB : 4);
}

static double microseconds_of(int64_t fate, int repeat, int launches) {
    // With the eviction and the gate, these two kernels go once round the slots.
    if (fate == COLD)
        return standin_next_slot() + standin_next_slot() == 1 ? 5 : 6;
    if (fate == MOVES)
        return repeat % 2 ? 125 : 100 - 4 * repeat;
    if (fate == STIRS)
        return repeat ? 100.5 : 100;
    return fate == NOISY ? 100 << launches % 2 : 100;
}

static bool launch(Trial *trial) {
    State *state = trial->state;
    const int64_t fate = trial->point->value[FATE];
    state->launches++;
    if (fate == CRASH || (fate == PROFILER_CRASH && standin_profiling))
        raise(SIGKILL);
    if (fate == HANG || fate == SLOW)
        usleep(fate == HANG ? 60000000 : 1000);
    const int repeat = trial->workspace->repeat;
    if (fate == FAULT || (fate == FLAKY && repeat == 1))
        standin_fault(cudaErrorIllegalAddress);
    if (fate != IDLE)
        *state->out = fate == WRONG || (fate == LATER_WRONG && state->launches > 1) ? 8 : 7;
    standin_work(microseconds_of(fate, repeat, state->launches));
    standin_count += 1000 + (trial->dry ? 0 : 2 * (double)trial->point->value[NUMBER]);
    return true;
}

static bool check(Trial *trial) {
    return trial_expect(trial, ((State *)trial->state)->out, &(uint32_t){7}, 1, 1);
}

static bool conclude(Trial *trial, const Timing *timing) {
    trial_report(trial, RATE, 1000 / timing->microseconds.median, timing->microseconds);
    return true;
}

static void findings(const Sheet *sheet, Text *lines) {
    text_add(lines, "The best rate is %g.\n", metric_span(sheet, "rate", "").most);
}

static const Axis axes[] = {
    [NUMBER] = {.name = "number", .title = "Number", .kind = AXIS_NUMBER, .max = MIB, .quick = "1"},
    [FATE] =
        {.name = "fate",
         .title = "Fate",
         .kind = AXIS_CHOICE,
         .choices =
             CHOICES([FINE] = "fine", [SLOW] = "slow", [NOISY] = "noisy", [SKIP] = "skip",
                     [HUGE_BUFFER] = "huge", [WRONG] = "wrong", [IDLE] = "idle",
                     [LATER_WRONG] = "later_wrong", [FAULT] = "fault", [CRASH] = "crash",
                     [HANG] = "hang", [PROFILER_CRASH] = "profiler_crash",
                     [UNLOADABLE] = "unloadable", [SHRINKS] = "shrinks", [LARGE_BUFFER] = "large",
                     [COLD] = "cold", [MOVES] = "moves", [STIRS] = "stirs", [FLAKY] = "flaky"),
         .quick = "fine"},
    {0},
};

static const Metric metrics[] = {
    [RATE] = {.name = "rate",
              .title = "Rate",
              .unit = "1/ms",
              .better = BETTER_HIGHER,
              .basis = BASIS_GPU},
    [COUNTED] = {.name = "counted",
                 .title = "Counted",
                 .unit = "",
                 .help = "equals the number",
                 .counter = "standin.sum"},
    {0},
};

static const Runner runner = {
    .state_bytes = sizeof(State),
    .prepare = prepare,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};

static const Benchmark fates = {
    .name = "fates",
    .question = "Does the sweep go on?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .findings = findings,
    .runner = &runner,
    .source_hash = "0x1",
};

int main(int argc, char **argv) {
    return cli_main((const Benchmark *const[]){&fates, NULL}, argc, argv);
}
