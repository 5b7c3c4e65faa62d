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

// Every point is timed in the first number of processes. One that moves by more than MOVED_SHARE
// is timed in the second. Two processes can agree by chance, so they must do so more closely.
enum { MIN_PROCESSES = 2, MAX_PROCESSES = 4 };
#define MOVED_SHARE 0.02
#define MOVED_SHARE_OF_TWO 0.0025
// A further process only has to show whether the figure moves, so it samples briefly.
enum { BRIEF_SAMPLES = 3 };
#define BRIEF_TIME_CAP_SECONDS 0.005

// Goes up when a change to how points are timed can move their figures. It is part of each
// benchmark's hash, and a test asks for it whenever timing.c changes.
enum { METHOD_VERSION = 1 };
