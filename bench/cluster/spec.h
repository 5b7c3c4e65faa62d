// The axes and metrics of `cluster`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/neighbour.h"

enum { OP, WIDTH, TARGET, BLOCKS };
enum { CYCLES, BYTES_PER_CLOCK, LATENCY, SMS_USED };
enum { TARGET_OWN, TARGET_NEIGHBOUR };
