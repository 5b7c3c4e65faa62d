#include "bench/catalog.h"

// The build writes this file, which defines EACH_BENCHMARK.
#include "benchmark_list.h"

#define DECLARE(name, hash)                                                                        \
    extern const Benchmark name##_spec;                                                            \
    extern const Runner name##_runner;
EACH_BENCHMARK(DECLARE)

#ifdef WITH_CUDA
#define ENTRY(name, hash) {&name##_spec, &name##_runner, hash},
#else
#define ENTRY(name, hash) {&name##_spec, NULL, hash},
#endif

static const struct {
    const Benchmark *spec;
    const Runner *runner;
    const char *source_hash;
} entries[] = {EACH_BENCHMARK(ENTRY)};

Catalog built_in_benchmarks(void) {
    static Benchmark benchmarks[COUNT_OF(entries)];
    static const Benchmark *catalog[COUNT_OF(entries) + 1];
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        benchmarks[i] = *entries[i].spec;
        benchmarks[i].runner = entries[i].runner;
        benchmarks[i].source_hash = entries[i].source_hash;
        catalog[i] = &benchmarks[i];
    }
    return catalog;
}
