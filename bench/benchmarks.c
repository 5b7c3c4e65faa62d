#include "bench/benchmarks.h"

// In the order that they run and are reported.
#define EACH_BENCHMARK(X)                                                                          \
    X(alloc)                                                                                       \
    X(banks)                                                                                       \
    X(pattern)                                                                                     \
    X(align)                                                                                       \
    X(histogram)                                                                                   \
    X(atomics)                                                                                     \
    X(scatter)                                                                                     \
    X(occupancy)                                                                                   \
    X(transpose)                                                                                   \
    X(init)                                                                                        \
    X(storage)                                                                                     \
    X(staging)                                                                                     \
    X(cluster)                                                                                     \
    X(pitfalls)

#define DECLARE(name) extern const Benchmark name##_benchmark;
#define ADDRESS(name) &name##_benchmark,

EACH_BENCHMARK(DECLARE)
const Benchmark *const benchmarks[] = {EACH_BENCHMARK(ADDRESS) NULL};
