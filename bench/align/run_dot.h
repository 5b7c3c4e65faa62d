// The `dot` case of `align`: a real kernel whose traffic can be worked out by hand.
#pragma once

#include "bench/support/run.h"
#include "kernels/dot.h"

// For each element: a shared store and a shared load of both operands.
enum { DOT_REQUESTS = 4 };

typedef struct {
    DotJob job;
    int offset; // bytes that both operands start after an aligned address
    uint32_t expected;
} DotProduct;

bool dot_plan(DotProduct *dot, int width, int offset, const DeviceLimits *device, Error *why_not);
bool dot_set_up(Trial *trial, DotProduct *dot);
bool dot_queue(Trial *trial, const DotProduct *dot);
bool dot_check(Trial *trial, const DotProduct *dot);
// What a warp loads for one element a lane.
int dot_global_bytes(const DotProduct *dot);
