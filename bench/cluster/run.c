#include "bench/cluster/spec.h"

#include "bench/support/run.h"

enum { ROUNDS = 256, MAX_CLUSTER = 8 };

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    const int size = (int)point->value[BLOCKS];
    // More than half of an SM's shared memory keeps a neighbour off the same SM.
    *(NeighbourJob *)state = (NeighbourJob){.op = (NeighbourOp)point->value[OP],
                                            .width = (int)point->value[WIDTH],
                                            .cluster_blocks = size,
                                            .distance = point->value[TARGET] == TARGET_NEIGHBOUR,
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

const Runner cluster_runner = {
    .state_bytes = sizeof(NeighbourJob),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
};
