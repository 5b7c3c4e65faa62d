// Joining runs on their axes, and judging each timed metric against the first run's.
#pragma once

#include "harness/results/reader.h"

typedef enum {
    VERDICT_SAME,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_FAILED,
    VERDICT_ONLY_BASELINE,
    VERDICT_ONLY_RUN
} Verdict;
enum { VERDICTS = VERDICT_ONLY_RUN + 1 };
extern const char *const verdict_names[];

typedef struct {
    size_t run, sheet;
    const char *point;
    const char *metric; // empty where the point was not measured on both sides
    bool leads;         // the benchmark's main metric
    double baseline, value;
    double gain;                // of the metric as stored; above 1 is faster
    double absolute, per_clock; // the gain for the whole GPU in seconds, and for each SM and clock
    double noise;               // the share that a gain must pass to count
    Verdict verdict;
} Change;

typedef struct {
    Change *changes; // run by run, and benchmark by benchmark
    size_t count;
    Text warnings; // a line each
} Comparison;

Comparison compare_runs(const Runs *runs);
void comparison_free(Comparison *comparison);
