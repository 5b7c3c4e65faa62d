// The ways to count keys that `histogram` compares.
#pragma once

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
    STRATEGY_PACKED10,
    STRATEGY_PACKED8,
    STRATEGY_PARTITION,
    STRATEGY_CLUSTER,
    STRATEGY_CACHED,
    STRATEGY_SAMPLED,
    STRATEGIES,
} Strategy;

extern const char *const strategy_names[];
