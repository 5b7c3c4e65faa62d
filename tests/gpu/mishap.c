#include "tests/gpu/mishap.h"
#include "bench/benchmarks.h"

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

static void findings(const Table *rows, Text *lines) {
    (void)rows, (void)lines;
}

const Benchmark mishap_benchmark = {
    .name = "mishap",
    .question = "Does a sweep survive?",
    .axes = (const Axis[]){{"kind", "", AXIS_CHOICE, .choices = WORDS("none", "misaligned", "slow"),
                            .quick = "none"},
                           {"number", "", AXIS_NUMBER, 0, 100, .quick = "0"},
                           {0}},
    .metrics = (const Metric[]){{"instructions", "", "", .counter = INSTRUCTIONS_COUNTER}, {0}},
    .state_bytes = sizeof(uint32_t *),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
