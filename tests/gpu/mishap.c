#include "tests/gpu/mishap.h"
#include "bench/support/run.h"

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    (void)point, (void)device, (void)state, (void)why_not;
    return true;
}

static bool set_up(Trial *trial) {
    return (*(uint32_t **)trial->state = trial_output(trial, sizeof(uint32_t))) != NULL;
}

static bool launch(Trial *trial) {
    return trial_cuda(trial,
                      mishap_launch((Mishap)trial->point->value[0], *(uint32_t **)trial->state));
}

static bool check(Trial *trial) {
    return trial_expect(trial, *(uint32_t **)trial->state, &(uint32_t){7}, 1, 1);
}

static bool conclude(Trial *trial, const Timing *timing) {
    (void)trial, (void)timing;
    return true;
}

static const Runner runner = {
    .state_bytes = sizeof(uint32_t *),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};

const Benchmark mishap_benchmark = {
    .name = "mishap",
    .question = "Does a sweep survive?",
    .axes = (const Axis[]){{.name = "kind",
                            .kind = AXIS_CHOICE,
                            .choices =
                                CHOICES([MISHAP_NONE] = "none", [MISHAP_MISALIGNED] = "misaligned",
                                        [MISHAP_SLOW] = "slow"),
                            .quick = "none"},
                           {.name = "number", .kind = AXIS_NUMBER, .max = 100, .quick = "0"},
                           {0}},
    .metrics =
        (const Metric[]){{.name = "instructions", .unit = "", .counter = INSTRUCTIONS_COUNTER},
                         {0}},
    .runner = &runner,
};
