#include "tests/fuzz/fuzz.h"

#include "bench/catalog.h"
#include "bench/support/spec.h"
#include "harness/gpu/runner.h"
#include "harness/sweep/sweep.h"

#include <string.h>

static void fuzz_sweep(char *text) {
    static const DeviceLimits device = {"",     90,   132,      2048, 233472, 49152,
                                        232448, 1024, 50 * MIB, GIB,  GIB};
    Sweep sweep = {.catalog = built_in_benchmarks()};
    // With a slash, data= could name any file on this machine.
    const bool ok = !(strchr(text, '/') && strcasestr(text, "histogram")) &&
                    sweep_add_lines(&sweep, text, &error);
    for (size_t i = 0; ok && i < sweep.count; i += 1 + sweep.count / 64) {
        const Runner *runner = sweep.points[i].benchmark->runner;
        void *state = allocate(1, runner->state_bytes);
        runner->plan(&sweep.points[i], &device, state, &error);
        free(state);
    }
    sweep_free(&sweep);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_sweep);
}
