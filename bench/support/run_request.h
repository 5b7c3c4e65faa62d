// Measuring one warp request: all of `banks` and `pattern` but their axes.
#pragma once

#include "bench/support/request.h"
#include "bench/support/run.h"
#include "kernels/access.h"

typedef struct {
    Request request;
    Cost cost;
    AccessJob job;
    uint32_t expected[FULL_BLOCK];
} RequestState;

// `state->request` is set already.
bool request_plan(RequestState *state, const DeviceLimits *device, Error *why_not);
bool request_set_up(Trial *trial);
bool request_launch(Trial *trial);
bool request_check(Trial *trial);
bool request_conclude(Trial *trial, const Timing *timing);
