// One atomic at a time, from no contention to a whole block on one address.
#include "kernels/atomics.h"
#include "bench/benchmarks.h"

enum { SPACE, TYPE, OP, RESULT, SHARERS };
enum { CYCLES, RATE, LATENCY, INSTRUCTION, INSTRUCTIONS };

static const Axis axes[] = {
    [SPACE] = {"space", "where the addresses are; each block has its own", AXIS_CHOICE,
               .choices = WORDS("shared", "global"), .quick = "shared,global"},
    [TYPE] = {"type", "of the value", AXIS_CHOICE,
              .choices = WORDS("u32", "u64", "f32", "f64", "half"),
              .quick = "u32,u64,f32,f64,half"},
    [OP] = {"op", "inc adds the constant 1, add a run-time value; cas is one attempt", AXIS_CHOICE,
            .choices = WORDS("inc", "add", "max", "exch", "cas"), .quick = "add",
            .full = "inc,add,max,exch,cas"},
    [RESULT] = {"result", "whether the old value is used; latency needs it", AXIS_CHOICE,
                .choices = WORDS("unused", "used"), .quick = "unused,used"},
    [SHARERS] = {"sharers", "threads an address", AXIS_NUMBER, 1, FULL_BLOCK, .quick = "1,32,1024",
                 .full = "1,2,8,32,128,1024"},
    {0},
};

static const Metric metrics[] = {
    [CYCLES] = {"cycles_per_request", "cycles", "an SM's cycles a warp request, with every SM busy",
                BETTER_LOWER, .basis = BASIS_SM_CLOCK},
    [RATE] = {"atomics_per_ns", "atomics/ns", "over the whole GPU", BETTER_HIGHER},
    [LATENCY] = {"latency_cycles", "cycles", "one warp's dependent requests, so at most 32 sharers",
                 BETTER_LOWER, .basis = BASIS_CLOCK},
    [INSTRUCTION] = {"instruction", "", "native, or a retry loop",
                     .words = WORDS("loop", "native")},
    [INSTRUCTIONS] = {"instructions", "instructions", "counted, a request", BETTER_LOWER,
                      INSTRUCTIONS_COUNTER},
    {0},
};

static const Figure figures[] = {
    {"contention", "Atomic add by threads an address", FIGURE_LINES, "op=add result=unused",
     "sharers", "cycles_per_request", "space", "type", .log_x = true, .log_y = true},
    {"latency", "Latency of an uncontended atomic add", FIGURE_BARS, "op=add result=used sharers=1",
     "type", "latency_cycles", .panels = "space"},
    {"operations", "Cycles a request with 32 threads an address", FIGURE_HEAT_MAP,
     "result=unused sharers=32", "op", "cycles_per_request", "type", "space", .log_y = true},
    {0},
};

static const Headline headlines[] = {
    {"Shared u32 atomic add, a warp", "cycles_per_request",
     "space=shared type=u32 op=add result=unused sharers=1"},
    {"Global u32 atomic add, a warp", "cycles_per_request",
     "space=global type=u32 op=add result=unused sharers=1"},
    {0},
};

enum { CHAIN_STEPS = 128 };

static bool is_native(const AtomicsJob *job, const DeviceLimits *device) {
    return atomic_is_native(job->space, job->type, job->op, device->arch);
}

static bool counts_in_half(const AtomicsJob *job) {
    return job->type == TYPE_HALF && job->op <= ATOMIC_ADD;
}

static double estimate(const Point *point) {
    return point->value[SPACE] == SPACE_GLOBAL ? 0.015 : 0.004;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    AtomicsJob *job = state;
    *job = (AtomicsJob){.space = (AtomicSpace)point->value[SPACE],
                        .type = (AtomicType)point->value[TYPE],
                        .op = (AtomicOp)point->value[OP],
                        .result = (AtomicResult)point->value[RESULT],
                        .sharers = (int)point->value[SHARERS],
                        .one = 1,
                        .blocks = device->sms,
                        .threads = FULL_BLOCK};
    // A retry loop slows down with every sharer, so it gets fewer steps.
    int64_t steps = job->space == SPACE_SHARED ? 1024 : 128;
    if (!is_native(job, device))
        steps /= job->sharers;
    if (counts_in_half(job)) {
        job->initial = -HALF_COUNT_LIMIT;
        steps = min64(steps, 2 * HALF_COUNT_LIMIT / job->sharers);
    }
    job->steps = (int)max64(1, steps / ATOMIC_UNROLL) * ATOMIC_UNROLL;
    return job->type != TYPE_HALF || needs_arch(device, 70, "a half-precision atomic", why_not);
}

static double requests_a_block(const AtomicsJob *job) {
    return (double)job->steps * job->threads / WARP;
}

static bool set_up(Trial *trial) {
    AtomicsJob *job = trial->state;
    job->steps = trial_repeats(trial, job->steps / ATOMIC_UNROLL) * ATOMIC_UNROLL;
    trial->counted_units = requests_a_block(job) * job->blocks;
    job->cells = trial_buffer(trial, (size_t)job->blocks * FULL_BLOCK * sizeof(uint64_t));
    return trial_block_outputs(trial, job->blocks, job->threads, &job->out, &job->clocks);
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, atomics_launch(trial->state));
}

static bool check(Trial *trial) {
    const AtomicsJob *job = trial->state;
    uint32_t expected[FULL_BLOCK];
    for (int thread = 0; thread < job->threads; thread++) {
        const int sharers =
            (int)min64(job->sharers, job->threads - thread / job->sharers * job->sharers);
        int value = job->steps;
        if (job->op <= ATOMIC_ADD)
            value = job->initial + sharers * job->steps;
        else if (job->op == ATOMIC_MAX)
            value = job->steps - 1 + sharers - 1;
        expected[thread] = (uint32_t)value;
    }
    return trial_expect(trial, job->out, expected, (size_t)job->threads, (size_t)job->blocks);
}

static bool conclude(Trial *trial, const Timing *timing) {
    AtomicsJob *job = trial->state;
    double *values = trial->result->metrics;
    trial_report(trial, CYCLES, timing->cycles.median / requests_a_block(job), timing->cycles);
    values[RATE] = WARP * job->blocks * timing->sm_mhz / values[CYCLES] / 1e3;
    values[INSTRUCTION] = is_native(job, trial->device);
    if (job->result == RESULT_UNUSED)
        return true;
    Timing chain;
    job->result = RESULT_CHAINED;
    job->blocks = 1;
    job->threads = WARP;
    job->steps = trial_repeats(trial, CHAIN_STEPS / ATOMIC_UNROLL) * ATOMIC_UNROLL;
    job->clocks = trial_clocks(trial, 1);
    if (!job->clocks || !trial_measure(trial, launch, check, &chain))
        return false;
    trial_report(trial, LATENCY, chain.cycles.median / job->steps, chain.cycles);
    return true;
}

static void findings(const Table *rows, Text *lines) {
    for (const char *const *type = axes[TYPE].choices; *type; type++) {
        double cycles[2][2];
        for (int space = 0; space < 2; space++)
            for (int crowded = 0; crowded < 2; crowded++)
                cycles[space][crowded] =
                    metric_span(rows, "cycles_per_request",
                                "space=%s type=%s op=add result=unused sharers=%d",
                                axes[SPACE].choices[space], *type, crowded ? FULL_BLOCK : 1)
                        .median;
        if (!isnan(cycles[0][0] + cycles[0][1] + cycles[1][0] + cycles[1][1]))
            text_add(lines,
                     "%s add, cycles a request alone and with 1,024 threads an address: shared "
                     "%.1f and %.0f, global %.1f and %.0f.\n",
                     *type, cycles[0][0], cycles[0][1], cycles[1][0], cycles[1][1]);
    }
}

const Benchmark atomics_benchmark = {
    .name = "atomics",
    .question = "What does an atomic cost in shared and in global memory, by type and contention?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .headlines = headlines,
    .state_bytes = sizeof(AtomicsJob),
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
