// Compiling the points of a user's kernel ahead of their turn, on the cores that the worker leaves.
// A process has one queue.
#pragma once

#include "harness/gpu/nvrtc.h"

// Drops any earlier points. These must last until the next start.
void compile_queue_start(const Point *points, size_t count, int arch);
// Waits for one of those points, or compiles it if no thread has begun to. Points come in order,
// give or take a batch of counters. The binary is good until the next call.
bool compile_queue_take(const Point *point, const Binary **binary, Error *error);
