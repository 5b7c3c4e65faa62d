#include "harness/gpu/counters.h"

#include "harness/base/memory.h"
#include "harness/gpu/gate.h"

#include <math.h>
#include <stdlib.h>

// Where one point's counts are among the ranges.
typedef struct {
    int ranges; // 0 if it did not run; 2 with a dry launch
    double units;
} Counted;

typedef struct {
    Profiler *profiler;
    Batch *batch;
    Counted counted[MAX_BATCH];
} Collection;

static bool count_gate(void *profiler, Error *error) {
    return profiler_push(profiler, error) &&
           (gate_launch(0, NULL) == cudaSuccess || FAIL(error, "a kernel failed under CUPTI")) &&
           profiler_pop(profiler, error);
}

bool counters_open(int device, Profiler **profiler, Error *error) {
    static const char *instructions[] = {"smsp__inst_executed.sum"};
    double count = NAN;
    if (!profiler_open(device, profiler, error))
        return false;
    if (profiler_select(*profiler, instructions, 1, error) &&
        profiler_collect(*profiler, 1, count_gate, *profiler, &count, error) &&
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

static bool count_batch(void *context, Error *error) {
    Collection *collection = context;
    Batch *batch = collection->batch;
    for (size_t i = 0; i < batch->count; i++) {
        Trial trial;
        Result result;
        batch->announce(&batch->points[i]);
        const bool ok =
            trial_begin(&trial, &batch->points[i], batch->device, batch->seed, batch->workspace,
                        &result)
                ? count_launches(collection->profiler, &trial, &collection->counted[i], error)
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

bool counters_collect(Profiler *profiler, Batch *batch, Error *error) {
    CounterList list;
    if (!counters_select(profiler, batch, &list, error))
        return false;
    const size_t all = list.all;
    for (size_t i = 0; i < batch->count; i++)
        for (int place = 0; place < MAX_COUNTERS; place++)
            batch->metrics[i][place] = NAN;
    if (all == 0)
        return true;

    Collection collection = {.profiler = profiler, .batch = batch};
    double *values = allocate(2 * batch->count * all, sizeof *values);
    batch->workspace->counting = batch->user_metric_count == 0;
    const bool ok =
        profiler_collect(profiler, 2 * batch->count, count_batch, &collection, values, error);
    batch->workspace->counting = false;
    const double *row = values;
    for (size_t i = 0; ok && i < batch->count; i++) {
        const Counted *counted = &collection.counted[i];
        for (size_t name = 0; counted->ranges && name < all; name++) {
            // The user's metrics may be rates or ratios, so they stay as CUPTI gave them.
            const double dry = counted->ranges == 2 ? row[all + name] : 0;
            batch->metrics[i][list.places[name]] =
                name < list.own ? (row[name] - dry) / counted->units : row[name];
        }
        row += (size_t)counted->ranges * all;
    }
    free(values);
    return ok;
}
