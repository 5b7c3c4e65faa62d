// The axes and metrics of `transpose`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/transpose.h"

enum { ELEMENT, ROWS, COLS, VARIANT };
enum { GB_PER_S, BYTES_PER_CLOCK, WAVEFRONTS, CONFLICTS, DRAM_BYTES };
