// CUPTI's range profiler. Errors give the cause and, where there is one, the remedy.
#pragma once

#include "harness/base/error.h"

#include <stddef.h>

typedef struct Profiler Profiler;

// For the current CUDA device.
bool profiler_open(int device, Profiler **profiler, Error *error);
// For a chip such as "GH100", with no GPU: it can select metrics but not collect them.
bool profiler_open_chip(const char *chip, Profiler **profiler, Error *error);
void profiler_close(Profiler *profiler);

// The names of the chips that this CUPTI knows. They belong to it.
bool profiler_list_chips(const char *const **chips, size_t *count, Error *error);
// Whether the chip has the metric. It undoes the selection.
bool profiler_knows(Profiler *profiler, const char *name, bool *known, Error *error);
// Chooses what the next batches count. The names must outlive them.
bool profiler_select(Profiler *profiler, const char **names, size_t count, Error *error);

// Brackets each piece of work with profiler_push and profiler_pop, the same way in every call.
typedef bool (*ProfilerPass)(void *context, Error *error);

// A session holds the counters, so none may be open while anything is timed. It is slow to start,
// the more so the more ranges one collection may have. End it if it began.
bool profiler_begin(Profiler *profiler, size_t max_ranges, Error *error);
bool profiler_end(Profiler *profiler, Error *error);
// Calls `pass` as often as the selection needs. `values` gets a row for each range, in order.
bool profiler_collect(Profiler *profiler, ProfilerPass pass, void *context, double *values,
                      Error *error);
bool profiler_push(Profiler *profiler, Error *error);
bool profiler_pop(Profiler *profiler, Error *error);
