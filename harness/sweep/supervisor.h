// Gets a result for every point, whatever the workers do. It never initialises CUDA itself.
#pragma once

#include "harness/results/table.h"
#include "harness/sweep/worker.h"

// Each returns EXIT_DONE to go on, or fills the error.
typedef struct {
    void *context;
    ExitStatus (*ready)(void *context, const Environment *environment, Error *error); // once
    ExitStatus (*counters_lost)(void *context, const Error *why, Error *error);
    void (*counter_missing)(void *context, const char *name);
    ExitStatus (*result)(void *context, const Point *point, const Result *result, Error *error);
    // In place of that, for a point with several rows. `result` is what holds for all of them.
    ExitStatus (*rows)(void *context, const Point *point, const Result *result, const Table *rows,
                       const Table *samples, Error *error);
} Listener;

// Advances `assignment->next`. Stopping at `stop_at` or on a signal is not a failure.
ExitStatus supervise(Assignment *assignment, double point_timeout, double stop_at,
                     const Listener *listener, Error *error);
