// The axes and metrics of `staging`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/staging.h"

enum { METHOD, REUSE };
enum { GB_PER_S, CYCLES, WAVEFRONTS, DRAM_BYTES };
