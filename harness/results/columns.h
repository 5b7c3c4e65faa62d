// columns.csv, in which a run says which of its columns are axes and which are metrics.
#pragma once

#include "harness/results/description.h"

// The file, with no rows yet.
Table columns_create(void);
void columns_add(Table *columns, const Benchmark *benchmark, const char *const *user_metrics,
                 size_t user_metric_count);
// Teaches the descriptions every column that they do not know yet.
bool columns_learn(const Table *columns, Descriptions *descriptions, Error *error);
