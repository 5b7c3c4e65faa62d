#include "harness/gpu/counters.h"

#include "harness/base/number.h"
#include "harness/gpu/gate.h"

#include <math.h>

// A session also takes 1.4 MB of host memory and 1.4 ms for each range that it can hold at once, so
// it collects a few points at a time.
enum { CHUNK_POINTS = 24, CHUNK_RANGES = 2 * CHUNK_POINTS };

// Where one point's counts are among the ranges.
typedef struct {
    int ranges; // 0 if it did not run; 2 with a dry launch
    double units;
} Counted;

typedef struct {
    Profiler *profiler;
    Batch *batch;
    size_t first, count; // of the batch's points
    Counted counted[CHUNK_POINTS];
} Chunk;

static bool count_gate(void *profiler, Error *error) {
    return profiler_push(profiler, error) &&
           (gate_launch(0, NULL) == cudaSuccess || FAIL(error, "a kernel failed under CUPTI")) &&
           profiler_pop(profiler, error);
}

// Keeps the error of what came before, if that failed.
static bool end_session(Profiler *profiler, bool ok, Error *error) {
    Error later;
    return profiler_end(profiler, ok ? error : &later) && ok;
}

bool counters_open(int device, Profiler **profiler, Error *error) {
    static const char *instructions[] = {"smsp__inst_executed.sum"};
    double count = NAN;
    if (!profiler_open(device, profiler, error))
        return false;
    if (profiler_select(*profiler, instructions, 1, error) && profiler_begin(*profiler, 1, error) &&
        end_session(*profiler, profiler_collect(*profiler, count_gate, *profiler, &count, error),
                    error) &&
        (count > 0 || FAIL(error, "CUPTI returns no values, as on a shared MIG instance; use a "
                                  "whole GPU or an instance of your own")))
        return true;
    profiler_close(*profiler);
    *profiler = NULL;
    return false;
}

static void list_counter(CounterList *list, const char *name, int place) {
    list->names[list->all] = name;
    list->places[list->all++] = place;
}

// Asking the chip for each name is slow, so it is done only once it has refused them together.
static bool select_list(Profiler *profiler, const Batch *batch, bool asks_chip, CounterList *list,
                        Error *error) {
    const Benchmark *benchmark = batch->points[0].benchmark;
    *list = (CounterList){0};
    for (int i = 0; benchmark->metrics[i].name; i++) {
        const char *name = benchmark->metrics[i].counter;
        bool known = true;
        if (!name)
            continue;
        if (asks_chip && !profiler_knows(profiler, name, &known, error))
            return false;
        if (known)
            list_counter(list, name, i);
        else
            batch->report_missing(name);
    }
    list->own = list->all;
    for (size_t i = 0; i < batch->user_metric_count; i++)
        list_counter(list, batch->user_metrics[i], metric_count(benchmark) + (int)i);
    return list->all == 0 || profiler_select(profiler, list->names, list->all, error);
}

bool counters_select(Profiler *profiler, const Batch *batch, CounterList *list, Error *error) {
    return select_list(profiler, batch, false, list, error) ||
           select_list(profiler, batch, true, list, error);
}

static bool count_launches(Profiler *profiler, Trial *trial, Counted *counted, Error *error) {
    *counted = (Counted){1 + trial->has_dry_launch, trial->counted_units};
    // A first launch may load code, which must not be counted, or fault, which is charged to it.
    if (!trial_reset(trial) || !trial->point->benchmark->runner->launch(trial) ||
        !trial_cuda(trial, cudaDeviceSynchronize()))
        return false;
    for (int range = 0; range < counted->ranges; range++) {
        trial->dry = range == 1;
        if (!trial_reset(trial) || !profiler_push(profiler, error) ||
            !trial->point->benchmark->runner->launch(trial) || !profiler_pop(profiler, error))
            return false;
    }
    return true;
}

static bool run_chunk(void *context, Error *error) {
    Chunk *chunk = context;
    Batch *batch = chunk->batch;
    for (size_t i = 0; i < chunk->count; i++) {
        const Point *point = &batch->points[chunk->first + i];
        Trial trial;
        Result result;
        batch->announce(point);
        const bool ok =
            trial_begin(&trial, point, batch->device, batch->seed, batch->workspace, &result)
                ? count_launches(chunk->profiler, &trial, &chunk->counted[i], error)
                : result.status == STATUS_SKIPPED || result.status == STATUS_ERROR;
        trial_end(&trial);
        if (!ok) {
            batch->point_failed = result.status != STATUS_OK;
            return false;
        }
    }
    batch->announce(NULL);
    return true;
}

static bool count_chunk(Chunk *chunk, const CounterList *list, Error *error) {
    double values[CHUNK_RANGES * MAX_COUNTERS];
    if (!profiler_collect(chunk->profiler, run_chunk, chunk, values, error))
        return false;
    const double *row = values;
    for (size_t i = 0; i < chunk->count; i++) {
        const Counted *counted = &chunk->counted[i];
        double *metrics = chunk->batch->metrics[chunk->first + i];
        for (size_t name = 0; counted->ranges && name < list->all; name++) {
            // The user's metrics may be rates or ratios, so they stay as CUPTI gave them.
            const double dry = counted->ranges == 2 ? row[list->all + name] : 0;
            metrics[list->places[name]] =
                name < list->own ? (row[name] - dry) / counted->units : row[name];
        }
        row += (size_t)counted->ranges * list->all;
    }
    return true;
}

bool counters_collect(Profiler *profiler, Batch *batch, Error *error) {
    CounterList list;
    if (!counters_select(profiler, batch, &list, error))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        for (int place = 0; place < MAX_COUNTERS; place++)
            batch->metrics[i][place] = NAN;
    if (list.all == 0)
        return true;
    if (!profiler_begin(profiler, 2 * (size_t)min64(CHUNK_POINTS, (int64_t)batch->count), error))
        return false;
    bool ok = true;
    batch->workspace->counting = batch->user_metric_count == 0;
    for (size_t first = 0; ok && first < batch->count; first += CHUNK_POINTS) {
        Chunk chunk = {.profiler = profiler,
                       .batch = batch,
                       .first = first,
                       .count = (size_t)min64(CHUNK_POINTS, (int64_t)(batch->count - first))};
        ok = count_chunk(&chunk, &list, error);
    }
    batch->workspace->counting = false;
    return end_session(profiler, ok, error);
}
