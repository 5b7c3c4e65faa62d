// The axes and metrics of `alloc`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/alloc.h"

enum { VARIANT, BYTES };
enum { BYTES_PER_CLOCK, LATENCY, LAUNCH, BLOCKS_PER_SM, ALLOCATED, WAVEFRONTS, INSTRUCTIONS };
