// Measuring one warp request: all of `banks` and `pattern` but their axes.
#pragma once

#include "bench/benchmarks.h"
#include "harness/model/banks.h"
#include "kernels/access.h"

typedef struct {
    Request request;
    Cost cost;
    AccessJob job;
    uint32_t expected[FULL_BLOCK];
} RequestState;

extern const Metric request_metrics[];

// Refuses a width that no operation has; one that only this operation lacks is a skip.
bool request_settle_width(int64_t width, Error *error);
// `state->request` is set already.
bool request_plan(RequestState *state, const DeviceLimits *device, Error *why_not);
bool request_set_up(Trial *trial);
bool request_launch(Trial *trial);
bool request_check(Trial *trial);
bool request_conclude(Trial *trial, const Timing *timing);
// How many of the rows agree with the model.
void request_agreement(const Table *rows, Text *lines);
