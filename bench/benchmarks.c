#include "bench/benchmarks.h"

// In the order that they run and are reported.
#define EACH_BENCHMARK(X)                                                                          \
    X(alloc)                                                                                       \
    X(banks)                                                                                       \
    X(align)                                                                                       \
    X(histogram)

#define DECLARE(name) extern const Benchmark name##_benchmark;
#define ADDRESS(name) &name##_benchmark,

EACH_BENCHMARK(DECLARE)
const Benchmark *const benchmarks[] = {EACH_BENCHMARK(ADDRESS) NULL};
