#include "bench/storage/spec.h"

#include "bench/support/run.h"

// A step of 33 words gives each lane a bank and a cache line of its own.
enum { ROUNDS = 256, PHASE_BLOCKS_PER_SM = 256, CONFLICT_FREE_STEP = 33 };

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    (void)why_not;
    *(StorageJob *)state =
        (StorageJob){.place = (StoragePlace)point->value[PLACE],
                     .lane_step = point->value[READS] == READS_PER_LANE ? CONFLICT_FREE_STEP : 0,
                     .random = point->value[READS] == READS_RANDOM,
                     .blocks = device->sms};
    return true;
}

static double words_per_block(const StorageJob *job) {
    if (job->place >= PHASES_REUSED)
        return (double)PHASE_WORDS / WARP;
    return (double)STORAGE_THREADS / WARP * job->rounds *
           (is_table(job->place) ? TABLE_READS : ARRAY_WORDS);
}

static bool set_up(Trial *trial) {
    StorageJob *job = trial->state;
    const size_t words = (size_t)job->blocks * STORAGE_THREADS * ARRAY_WORDS;
    job->seed = (uint32_t)trial->seed;
    job->rounds = trial_repeats(trial, ROUNDS);
    job->memory = trial_buffer(trial, words * sizeof *job->memory);
    if (job->place >= PHASES_REUSED) {
        job->blocks *= trial_repeats(trial, PHASE_BLOCKS_PER_SM);
        job->out = trial_output(trial, (size_t)job->blocks * PHASE_THREADS * sizeof *job->out);
    } else if (!trial_block_outputs(trial, job->blocks, STORAGE_THREADS, &job->out, &job->clocks)) {
        return false;
    }
    trial->counted_units = words_per_block(job) * job->blocks;
    return job->out && trial_cuda(trial, fill_launch(job->memory, words, job->seed, ~0U)) &&
           trial_cuda(trial, storage_prepare(job));
}

static bool launch(Trial *trial) {
    return trial_cuda(trial, storage_launch(trial->state));
}

static uint32_t expected_output(const StorageJob *job, uint32_t thread) {
    uint32_t sum = 0;
    if (job->place >= PHASES_REUSED) {
        // The mirror of the mirror is the thread itself.
        for (uint32_t row = 0; row < PHASE_WORDS_PER_THREAD; row++)
            sum +=
                PHASE_WORDS_PER_THREAD * seeded_word(row * PHASE_THREADS + thread, job->seed) + row;
    } else if (job->random) {
        uint32_t state = seeded_word(thread, job->seed);
        for (int read = 0; read < job->rounds * TABLE_READS; read++)
            sum += seeded_word(random_step(&state), job->seed);
    } else if (is_table(job->place)) {
        for (uint32_t read = 0; read < (uint32_t)job->rounds * TABLE_READS; read++)
            sum += seeded_word((read * TABLE_STEP + thread % WARP * (uint32_t)job->lane_step) %
                                   TABLE_WORDS,
                               job->seed);
    } else {
        for (uint32_t i = 0; i < ARRAY_WORDS; i++) {
            uint32_t word = seeded_word(ARRAY_WORDS * thread + i, job->seed);
            for (int round = 0; round < job->rounds; round++)
                word = word * (2 * job->seed + 3) + i;
            sum += word;
        }
    }
    return sum;
}

static bool check(Trial *trial) {
    const StorageJob *job = trial->state;
    uint32_t expected[STORAGE_THREADS];
    for (int thread = 0; thread < storage_threads(job); thread++)
        expected[thread] = expected_output(job, (uint32_t)thread);
    return trial_expect(trial, job->out, expected, (size_t)storage_threads(job),
                        (size_t)job->blocks);
}

static bool conclude(Trial *trial, const Timing *timing) {
    const StorageJob *job = trial->state;
    int blocks = 0;
    // The phases run many blocks per SM, so their cycles come from the whole launch.
    const double cycles_per_block = job->clocks ? timing->cycles.median
                                                : timing->microseconds.median * timing->sm_mhz *
                                                      trial->device->sms / job->blocks;
    const bool ok = trial_cuda(trial, storage_blocks_per_sm(job, &blocks));
    trial_report(trial, CYCLES, cycles_per_block / words_per_block(job),
                 job->clocks ? timing->cycles : timing->microseconds);
    trial->result->metrics[BLOCKS_PER_SM] = blocks;
    return ok;
}

static bool tear_down(Trial *trial) {
    return trial_cuda(trial, storage_release(trial->state));
}

const Runner storage_runner = {
    .state_bytes = sizeof(StorageJob),
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .tear_down = tear_down,
};
