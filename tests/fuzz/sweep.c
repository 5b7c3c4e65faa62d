#include "tests/fuzz/fuzz.h"

#include "bench/catalog.h"
#include "bench/support/spec.h"
#include "harness/sweep/sweep.h"

#include <string.h>

#ifdef WITH_CUDA
#include "harness/gpu/runner.h"

static void plan_some_points(const Sweep *sweep) {
    static const DeviceLimits h100 = {.arch = 90,
                                      .sms = 132,
                                      .threads_per_sm = 2048,
                                      .shared_per_sm = 233472,
                                      .shared_per_block = 49152,
                                      .shared_opt_in = 232448,
                                      .shared_reserved = 1024,
                                      .l2_bytes = 50 * MIB,
                                      .memory_bytes = GIB,
                                      .free_bytes = GIB};
    for (size_t i = 0; i < sweep->count; i += 1 + sweep->count / 64) {
        const Runner *runner = sweep->points[i].benchmark->runner;
        void *state = allocate(1, runner->state_bytes);
        runner->plan(&sweep->points[i], &h100, state, &error);
        free(state);
    }
}
#else
// Planning needs CUDA's headers.
static void plan_some_points(const Sweep *sweep) {
    (void)sweep;
}
#endif

static void fuzz_sweep(char *text) {
    Sweep sweep = {.catalog = built_in_benchmarks()};
    // With a slash, data= could name any file on this machine.
    if (!(strchr(text, '/') && strcasestr(text, "histogram")) &&
        sweep_add_lines(&sweep, text, &error))
        plan_some_points(&sweep);
    sweep_free(&sweep);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_sweep);
}
