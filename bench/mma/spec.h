// The axes and metrics of `mma`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/mma/mma.h"

enum { INSTRUCTION, A_PLACE, B_PLACE, SWIZZLE, WARPS, COLUMNS };
enum { CYCLES, OPERAND_CYCLES, FLOPS, WAVEFRONTS };

enum { WGMMA, MMA_SYNC };
enum { SWIZZLE_NONE, SWIZZLE_32, SWIZZLE_64, SWIZZLE_128, ROW_MAJOR };
