// A thread's own array, a read-only table and a buffer with two phases, each kept in every place
// that could hold it.
#include "kernels/storage.h"
#include "bench/benchmarks.h"

#include <string.h>

enum { PLACE, READS };
enum { CYCLES, BLOCKS_PER_SM, INSTRUCTIONS };

#define ARRAYS "array_registers,array_local,array_shared,array_global,array_heap"
#define TABLES "table_shared,table_constant,table_texture,table_global,table_mapped"
#define PHASES "phases_reused,phases_separate"

static const Axis axes[] = {
    [PLACE] = {"place", "what is kept, and where", AXIS_CHOICE,
               .choices = WORDS("array_registers", "array_local", "array_shared", "array_global",
                                "array_heap", "table_shared", "table_constant", "table_texture",
                                "table_global", "table_mapped", "phases_reused", "phases_separate"),
               .quick = ARRAYS "," TABLES "," PHASES},
    [READS] = {"reads", "of a table: one word for the whole warp, or scattered words", AXIS_CHOICE,
               .choices = WORDS("uniform", "per_lane"), .quick = "uniform,per_lane"},
    {0},
};

static const Metric metrics[] = {
    [CYCLES] = {"cycles_per_word", "cycles",
                "an SM's cycles for a warp to update, look up or pass on one word a lane",
                BETTER_LOWER, .basis = BASIS_SM_CLOCK},
    [BLOCKS_PER_SM] = {"blocks_per_sm", "blocks", "the occupancy API's answer"},
    [INSTRUCTIONS] = {"instructions", "instructions", "counted, for the same", BETTER_LOWER,
                      INSTRUCTIONS_COUNTER},
    {0},
};

static const Figure figures[] = {
    {"array", "Updating a thread's own array", FIGURE_BARS, "place=" ARRAYS, "place",
     "cycles_per_word", .log_y = true},
    {"table", "Looking up a 4 KiB table", FIGURE_BARS, "place=" TABLES, "place", "cycles_per_word",
     .panels = "reads", .log_y = true},
    {"phases", "One buffer for two phases, or one each", FIGURE_BARS, "place=" PHASES, "place",
     "cycles_per_word"},
    {0},
};

// An odd step scatters the lanes over all banks and many cache lines.
enum { ROUNDS = 256, PHASE_BLOCKS_AN_SM = 256, SCATTERED_STEP = 33 };

static bool is_table(int64_t place) {
    return place >= TABLE_SHARED && place <= TABLE_MAPPED;
}

static bool settle(Point *point, Settling *settling) {
    (void)settling;
    if (!is_table(point->value[PLACE]))
        point->value[READS] = 1;
    return true;
}

static double estimate(const Point *point) {
    return point->value[PLACE] == ARRAY_HEAP ? 0.3 : 0.01;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    (void)why_not;
    *(StorageJob *)state = (StorageJob){.place = (StoragePlace)point->value[PLACE],
                                        .lane_step = point->value[READS] ? SCATTERED_STEP : 0,
                                        .blocks = device->sms};
    return true;
}

static int threads_of(const StorageJob *job) {
    return job->place >= PHASES_REUSED ? PHASE_THREADS : STORAGE_THREADS;
}

static double words_a_block(const StorageJob *job) {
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
        job->blocks *= trial_repeats(trial, PHASE_BLOCKS_AN_SM);
        job->out = trial_output(trial, (size_t)job->blocks * PHASE_THREADS * sizeof *job->out);
    } else if (!trial_block_outputs(trial, job->blocks, STORAGE_THREADS, &job->out, &job->clocks)) {
        return false;
    }
    trial->counted_units = words_a_block(job) * job->blocks;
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
        for (uint32_t row = 0; row < PHASE_WORDS_A_THREAD; row++)
            sum +=
                PHASE_WORDS_A_THREAD * seeded_word(row * PHASE_THREADS + thread, job->seed) + row;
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
    for (int thread = 0; thread < threads_of(job); thread++)
        expected[thread] = expected_output(job, (uint32_t)thread);
    return trial_expect(trial, job->out, expected, (size_t)threads_of(job), (size_t)job->blocks);
}

static bool conclude(Trial *trial, const Timing *timing) {
    const StorageJob *job = trial->state;
    int blocks = 0;
    // The phases run many blocks an SM, so their cycles come from the whole launch.
    const double cycles_a_block = job->clocks ? timing->cycles.median
                                              : timing->microseconds.median * timing->sm_mhz *
                                                    trial->device->sms / job->blocks;
    const bool ok = trial_cuda(trial, storage_blocks_per_sm(job, &blocks));
    trial_report(trial, CYCLES, cycles_a_block / words_a_block(job),
                 job->clocks ? timing->cycles : timing->microseconds);
    trial->result->metrics[BLOCKS_PER_SM] = blocks;
    return ok;
}

static void list_places(const Table *rows, int first, int last, const char *reads, const char *what,
                        Text *lines) {
    Text list = {0};
    for (int place = first; place <= last; place++) {
        const char *name = axes[PLACE].choices[place];
        const Span cycles = metric_span(rows, "cycles_per_word", "place=%s reads=%s", name, reads);
        if (cycles.count)
            text_add(&list, "%s%s %.3g", list.length ? ", " : "", strchr(name, '_') + 1,
                     cycles.median);
    }
    if (list.length)
        text_add(lines, "%s, cycles a word: %s.\n", what, list.bytes);
    text_free(&list);
}

static void findings(const Table *rows, Text *lines) {
    list_places(rows, ARRAY_REGISTERS, ARRAY_HEAP, "per_lane", "A thread's own array", lines);
    list_places(rows, TABLE_SHARED, TABLE_MAPPED, "uniform", "A table read uniformly", lines);
    list_places(rows, TABLE_SHARED, TABLE_MAPPED, "per_lane", "A table read per lane", lines);
    list_places(rows, PHASES_REUSED, PHASES_SEPARATE, "per_lane", "Two phases", lines);
}

const Benchmark storage_benchmark = {
    .name = "storage",
    .question = "Where should a per-thread array, a read-only table or a phase's buffer live?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .state_bytes = sizeof(StorageJob),
    .settle = settle,
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
