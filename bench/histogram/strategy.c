#include "bench/histogram/strategy.h"

#include <stddef.h>

const char *const strategy_names[] = {
    [STRATEGY_READ] = "read",
    [STRATEGY_CUB] = "cub",
    [STRATEGY_AUTO] = "auto",
    [STRATEGY_GLOBAL] = "global",
    [STRATEGY_AGGREGATED] = "aggregated",
    [STRATEGY_BLOCK] = "block",
    [STRATEGY_OPTIN] = "optin",
    [STRATEGY_WARP] = "warp",
    [STRATEGY_LANE] = "lane",
    [STRATEGY_SCRAMBLED] = "scrambled",
    [STRATEGY_SLICED] = "sliced",
    [STRATEGY_PACKED16] = "packed16",
    [STRATEGY_PACKED10] = "packed10",
    [STRATEGY_PACKED8] = "packed8",
    [STRATEGY_PARTITION] = "partition",
    [STRATEGY_CLUSTER] = "cluster",
    [STRATEGY_CACHED] = "cached",
    [STRATEGY_SAMPLED] = "sampled",
    NULL,
};
