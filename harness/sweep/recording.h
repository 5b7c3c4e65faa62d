// One sweep on one GPU, into one folder.
#pragma once

#include "harness/sweep/sweep.h"
#include "harness/sweep/worker.h"

typedef struct {
    const char *folder, *label, *command;
    char shard[32]; // "2 of 4", or empty
    int device;
    CounterMode counters;
    const char *const *user_metrics;
    size_t user_metric_count;
    bool raw, resume;
    double point_timeout;
    double stop_at; // on the clock of now_seconds
} RunSettings;

typedef struct {
    bool has_results; // the folder holds this run
    int visible_devices;
} RunOutcome;

// Says what went wrong itself. Failed points are left for the caller to find in the folder.
ExitStatus record_run(const Sweep *sweep, const RunSettings *settings, RunOutcome *outcome);
