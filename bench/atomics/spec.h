// The axes and metrics of `atomics`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/atomics.h"

enum { SPACE, TYPE, OP, RESULT, SHARERS };
enum { CYCLES, RATE, LATENCY, INSTRUCTION, INSTRUCTIONS, LATENCY_NEAR, LATENCY_FAR };
enum { INSTRUCTION_LOOP, INSTRUCTION_NATIVE };
