// Hardware counts for a batch of points, taken apart from their timing.
#pragma once

#include "harness/gpu/profiler.h"
#include "harness/gpu/trial.h"

// A batch is one session of CUPTI, which costs 0.15 s to start. Changing the counters within a
// session crashed CUPTI 13.0.
enum { MAX_BATCH = 1024, MAX_COUNTERS = MAX_METRICS + MAX_USER_METRICS };

typedef struct {
    const Point *points; // all of one benchmark
    size_t count;
    const char *const *user_metrics;
    size_t user_metric_count;
    const DeviceLimits *device;
    uint64_t seed;
    Workspace *workspace;
    // Told before each point runs, and with NULL once no point is running.
    void (*announce)(const Point *point);
    // Told of each of the benchmark's counters that the chip lacks.
    void (*report_missing)(const char *name);

    bool point_failed;                       // a point, and not the profiler, ended the batch
    double metrics[MAX_BATCH][MAX_COUNTERS]; // placed as in Result.metrics
} Batch;

// Opens the profiler and tries it: only a real collection shows that the driver allows it.
bool counters_open(int device, Profiler **profiler, Error *error);

typedef struct {
    const char *names[MAX_COUNTERS]; // the benchmark's own, then the user's
    int places[MAX_COUNTERS];        // of each in Result.metrics
    size_t own, all;
} CounterList;

// Selects the batch's counters, less those of the benchmark's own that the chip lacks. The list
// must outlive the selection's use.
bool counters_select(Profiler *profiler, const Batch *batch, CounterList *list, Error *error);
bool counters_collect(Profiler *profiler, Batch *batch, Error *error);
