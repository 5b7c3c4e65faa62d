// The axes and metrics of `saturation`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/saturation.h"

enum { WIDTH, CONFLICT, LOADS, WARPS };
enum { BANDWIDTH, PREDICTED, LATENCY, PEAK, WAVEFRONTS };

enum { BLOCK_WARPS = FULL_BLOCK / WARP, WAVEFRONT_BYTES = 128 };
