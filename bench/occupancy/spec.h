// The axes and metrics of `occupancy`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/occupancy.h"

enum { TEST, CARVEOUT, BYTES };
enum { RESIDENT, STREAMS, LIMIT };
enum { OBSERVED, PREDICTED, RATE, L1_BYTES, OVERLAP, LARGEST, LARGEST_OPT_IN };
enum { CARVEOUT_DEFAULT, CARVEOUT_0, CARVEOUT_25, CARVEOUT_50, CARVEOUT_75, CARVEOUT_100 };
