// The benchmarks that this program was built with: one for each folder here that has a spec.c.
#pragma once

#include "harness/results/benchmark.h"

Catalog built_in_benchmarks(void);
