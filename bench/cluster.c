// Every block of a cluster works on the shared memory of the next, one block an SM.
#include "bench/benchmarks.h"
#include "kernels/neighbour.h"

enum { OP, WIDTH, TARGET, BLOCKS };
enum { CYCLES, BYTES_PER_CLOCK, LATENCY, SMS_USED };

static const Axis axes[] = {
    [OP] = {"op", "add is an atomic add", AXIS_CHOICE, .choices = WORDS("load", "store", "add"),
            .quick = "load,store,add"},
    [WIDTH] = {"width", "bytes a lane: 4 or 16; an add always has 4", AXIS_NUMBER, 4, 16,
               .quick = "4", .full = "4,16"},
    [TARGET] = {"target", "whose memory; both go through a cluster address", AXIS_CHOICE,
                .choices = WORDS("own", "neighbour"), .quick = "own,neighbour"},
    [BLOCKS] = {"blocks", "a cluster", AXIS_NUMBER, 2, 8, .quick = "2,8", .full = "2..8"},
    {0},
};

static const Metric metrics[] = {
    [CYCLES] = {"cycles_per_request", "cycles", "cycles a warp request, with every block busy",
                BETTER_LOWER},
    [BYTES_PER_CLOCK] = {"bytes_per_clock_sm", "bytes/clock/SM", "the same, as bandwidth",
                         BETTER_HIGHER, .basis = BASIS_SM_CLOCK},
    [LATENCY] = {"latency_cycles", "cycles", "one warp's dependent loads or adds", BETTER_LOWER,
                 .basis = BASIS_CLOCK},
    [SMS_USED] = {"sms_used", "SMs", "those that whole clusters of this size can cover"},
    {0},
};

static const Figure figures[] = {
    {"bandwidth", "Bandwidth of 4-byte requests by cluster size", FIGURE_LINES, "width=4", "blocks",
     "bytes_per_clock_sm", "target", "op"},
    {"latency", "Latency by cluster size", FIGURE_LINES, "width=4 op=load,add", "blocks",
     "latency_cycles", "target", "op"},
    {0},
};

static const Headline headlines[] = {
    {"Latency of a neighbour block's memory", "latency_cycles",
     "op=load width=4 target=neighbour blocks=2"},
    {0},
};

enum { ROUNDS = 256, MAX_CLUSTER = 8 };

static bool settle(Point *point, Settling *settling) {
    const int64_t width = point->value[WIDTH];
    if (point->value[OP] == NEIGHBOUR_ADD)
        point->value[WIDTH] = 4;
    return width == 4 || width == 16 ||
           FAIL(&settling->error, "width=%d: choose from 4, 16", (int)width);
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    const int size = (int)point->value[BLOCKS];
    // More than half of an SM's shared memory keeps a neighbour off the same SM.
    *(NeighbourJob *)state = (NeighbourJob){.op = (NeighbourOp)point->value[OP],
                                            .width = (int)point->value[WIDTH],
                                            .cluster_blocks = size,
                                            .distance = (int)point->value[TARGET],
                                            .shared_bytes = device->shared_per_sm / 2 + 16,
                                            .blocks = device->sms / size * size,
                                            .threads = FULL_BLOCK};
    return needs_arch(device, 90, "a cluster", why_not) &&
           (device->sms >= size || FAIL(why_not, "this GPU has only %d SMs", device->sms));
}

static bool set_up(Trial *trial) {
    NeighbourJob *job = trial->state;
    job->seed = (uint32_t)trial->seed;
    job->rounds = trial_repeats(trial, ROUNDS);
    return trial_cuda(trial, neighbour_fit(job)) &&
           trial_block_outputs(trial, job->blocks, job->threads, &job->out, &job->clocks);
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, neighbour_launch(trial->state));
}

static uint32_t expected_word(const NeighbourJob *job, uint32_t rank, uint32_t word) {
    const uint32_t size = (uint32_t)job->cluster_blocks;
    const uint32_t repeats = (uint32_t)job->rounds * NEIGHBOUR_UNROLL;
    const uint32_t target = (rank + (uint32_t)job->distance) % size;
    const uint32_t writer = (rank + size - (uint32_t)job->distance) % size;
    if (job->op == NEIGHBOUR_STORE)
        return seeded_word(word, ~job->seed - writer);
    return seeded_word(word, job->seed + rank) +
           repeats *
               (job->op == NEIGHBOUR_ADD ? writer + 1 : seeded_word(word, job->seed + target));
}

static bool check(Trial *trial) {
    const NeighbourJob *job = trial->state;
    const uint32_t threads = (uint32_t)job->threads;
    const size_t clusters = (size_t)(job->blocks / job->cluster_blocks);
    const uint32_t words = (uint32_t)job->width / 4;
    uint32_t expected[MAX_CLUSTER * FULL_BLOCK] = {0};
    for (uint32_t rank = 0; rank < (uint32_t)job->cluster_blocks; rank++)
        for (uint32_t word = 0; word < threads * words; word++)
            expected[rank * threads + word / words] += expected_word(job, rank, word);
    return trial_expect(trial, job->out, expected, (size_t)job->cluster_blocks * threads, clusters);
}

static bool conclude(Trial *trial, const Timing *timing) {
    NeighbourJob *job = trial->state;
    double *values = trial->result->metrics;
    const double repeats = (double)job->rounds * NEIGHBOUR_UNROLL;
    values[CYCLES] = timing->cycles.median / (repeats * FULL_BLOCK / WARP);
    trial_report(trial, BYTES_PER_CLOCK, WARP * job->width / values[CYCLES], timing->cycles);
    values[SMS_USED] = job->blocks;
    if (job->op == NEIGHBOUR_STORE)
        return true;
    Timing chain;
    job->chained = true;
    job->threads = WARP;
    if (!trial_measure(trial, launch, check, &chain))
        return false;
    trial_report(trial, LATENCY, chain.cycles.median / repeats, chain.cycles);
    return true;
}

static void findings(const Table *rows, Text *lines) {
    for (const char *const *op = axes[OP].choices; *op; op++) {
        const Span own = metric_span(rows, "bytes_per_clock_sm", "op=%s target=own", *op);
        const Span other = metric_span(rows, "bytes_per_clock_sm", "op=%s target=neighbour", *op);
        const Span near = metric_span(rows, "latency_cycles", "op=%s width=4 target=own", *op);
        const Span far = metric_span(rows, "latency_cycles", "op=%s width=4 target=neighbour", *op);
        if (!own.count || !other.count)
            continue;
        text_add(lines, "%s: %.0f to %.0f bytes a clock in a neighbour, against %.0f at home", *op,
                 other.least, other.most, own.most);
        if (near.count && far.count)
            text_add(lines, "; latency %.0f cycles against %.0f", far.median, near.median);
        text_add(lines, ".\n");
    }
}

const Benchmark cluster_benchmark = {
    .name = "cluster",
    .question = "What does a neighbour block's shared memory cost?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .headlines = headlines,
    .state_bytes = sizeof(NeighbourJob),
    .settle = settle,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
