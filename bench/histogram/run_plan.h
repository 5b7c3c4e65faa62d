// Each histogram strategy's shape on a device, and the choice that `auto` makes. Pure.
#pragma once

#include "bench/histogram/strategy.h"
#include "bench/support/run.h"
#include "kernels/histogram/histogram.h"

// From the job's key size, bins and count alone: it never sees the keys.
Strategy choose_strategy(const HistogramJob *job, const DeviceLimits *device);
// Fills in the job's blocks, slices and shared bytes. Not for STRATEGY_AUTO.
bool shape_strategy(Strategy strategy, HistogramJob *job, const DeviceLimits *device,
                    Error *why_not);
HistogramLaunch strategy_launcher(Strategy strategy);
