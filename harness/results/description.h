// Benchmarks as the runs being read know them: each built-in one, widened by the axes, choices and
// metrics that the runs add to it, and then those that this program was not built with.
#pragma once

#include "harness/base/index.h"
#include "harness/results/benchmark.h"
#include "harness/results/table.h"

enum { MAX_DESCRIBED_BENCHMARKS = 256, MAX_DESCRIBED_METRICS = 256, MAX_NAME_BYTES = 200 };

typedef struct {
    Benchmark benchmark; // its tables are the ones below
    Axis axes[MAX_AXES + 1];
    Metric metrics[MAX_DESCRIBED_METRICS + 1];
    const char *choices[MAX_AXES][MAX_CHOICES + 1];
    Index strings; // what was copied out of files
} Description;

typedef struct {
    Description *items[MAX_DESCRIBED_BENCHMARKS];
    const Benchmark *catalog[MAX_DESCRIBED_BENCHMARKS + 1];
    size_t count;
} Descriptions;

Descriptions *descriptions_create(Catalog built_in);
void descriptions_free(Descriptions *descriptions);
// A benchmark's name is part of file names, so it has only letters, digits, '_' and '-'.
bool is_benchmark_name(const char *name);
// Finds the benchmark, or adds it with no columns.
bool descriptions_add(Descriptions *descriptions, const char *name, Description **description,
                      Error *error);

// These copy their strings, and leave what is known already as it is.
void description_add_question(Description *description, const char *question);
bool description_add_axis(Description *description, const Axis *axis, Error *error);
bool description_add_choice(Description *description, const char *axis, const char *word,
                            Error *error);
bool description_add_metric(Description *description, const Metric *metric, bool is_text,
                            Error *error);
// Takes in whatever else the benchmark's file holds, so that no column is ever dropped.
bool description_learn_file(Description *description, const Table *file, Error *error);
