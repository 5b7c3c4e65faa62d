// Each histogram strategy's shape on a device. The library plans its own kernels. Uses no GPU.
#pragma once

#include "bench/histogram/spec.h"
#include "bench/support/run.h"
#include "kernels/histogram/rivals/rivals.h"

// Fills in job->shape, from its binning and count. `*kernel` is the strategy itself, or the one
// that the library will choose for STRATEGY_AUTO. A `shared_cap` of 0 means none.
bool shape_strategy(Strategy strategy, size_t shared_cap, const DeviceLimits *limits,
                    HistogramJob *job, Strategy *kernel, Error *why_not);
// Not for STRATEGY_AUTO or STRATEGY_CUB.
HistogramLaunch strategy_launcher(Strategy strategy);
