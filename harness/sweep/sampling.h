// When the worker stops sampling a point. The supervisor records these in run.csv.
#pragma once

#include "harness/results/result.h"

// Six samples are the fewest that give a 95% interval. The most is MAX_SAMPLES.
enum { MIN_SAMPLES = 7, INTERVAL_PERCENT = 95 };
#define TIME_CAP_SECONDS 0.05
// Sampling ends once half the interval is within the first share of the median. A point that ends
// outside the second is flagged noisy.
#define TIGHT_SHARE 0.005
#define NOISY_SHARE 0.02
