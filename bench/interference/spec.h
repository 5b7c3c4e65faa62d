// The axes and metrics of `interference`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/interference.h"

enum { OP, WIDTH, WARPS, TRAFFIC_KIND, SOURCE, TRAFFIC_WARPS };
enum { CYCLES, EXTRA_CYCLES, TRAFFIC, CONFLICTS, WAVEFRONTS };

enum { SOURCE_L1, SOURCE_L2, SOURCE_DRAM };
