// Each histogram strategy's shape on a device, and the choice that `auto` makes. Pure.
#pragma once

#include "bench/benchmarks.h"
#include "kernels/histogram/histogram.h"

typedef enum {
    STRATEGY_READ,
    STRATEGY_CUB,
    STRATEGY_AUTO,
    STRATEGY_GLOBAL,
    STRATEGY_AGGREGATED,
    STRATEGY_BLOCK,
    STRATEGY_OPTIN,
    STRATEGY_WARP,
    STRATEGY_LANE,
    STRATEGY_SCRAMBLED,
    STRATEGY_SLICED,
    STRATEGY_PACKED16,
    STRATEGY_PACKED8,
    STRATEGY_PARTITION,
    STRATEGY_CLUSTER,
} Strategy;

extern const char *const strategy_names[];

// From the job's key size, bins and count alone: it never sees the keys.
Strategy choose_strategy(const HistogramJob *job, const DeviceLimits *device);
// Fills in the job's blocks, slices and shared bytes. Not for STRATEGY_AUTO.
bool shape_strategy(Strategy strategy, HistogramJob *job, const DeviceLimits *device,
                    Error *why_not);
HistogramLaunch strategy_launcher(Strategy strategy);
