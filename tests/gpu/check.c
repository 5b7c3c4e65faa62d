// Runs points in this process, for the checks that a sweep does not make. It needs a GPU.
//   smembench-gpu-check verify SWEEP   each kernel once, with little work: for compute-sanitizer
//   smembench-gpu-check scale SWEEP    time must grow in proportion to the work
//   smembench-gpu-check run ...        the real program, with the `mishap` benchmark added
#include "bench/catalog.h"
#include "bench/support/run.h"
#include "harness/cli/command.h"
#include "harness/gpu/device.h"
#include "harness/sweep/sweep.h"
#include "tests/gpu/mishap.h"

#include <stdio.h>
#include <string.h>

static Device device;
static Workspace workspace;

// Cycles where the kernel counts them, else microseconds; 0 if skipped and NaN if it failed.
static double duration(const Point *point, double work_share, const char *name) {
    const Runner *runner = point->benchmark->runner;
    static Result result;
    Trial trial;
    workspace.work_share = work_share;
    const bool ok =
        trial_begin(&trial, point, &device.limits, 1, &workspace, &result) &&
        (runner->untimed ? runner->launch(&trial) && runner->check(&trial)
                         : trial_measure(&trial, runner->launch, runner->check, &result.timing) &&
                               runner->conclude(&trial, &result.timing));
    trial_end(&trial);
    if (!ok && result.status != STATUS_SKIPPED)
        printf("FAILED %s: %s\n", name, result.reason.text);
    if (!ok)
        return result.status == STATUS_SKIPPED ? 0 : NAN;
    if (workspace.unsampled)
        return 1;
    return isnan(result.timing.cycles.median) ? result.timing.microseconds.median
                                              : result.timing.cycles.median;
}

// Differences, so that a launch's fixed cost drops out; it may be at most half of the usual time.
static bool scales(const Point *point, const char *name) {
    const double half = duration(point, 0.5, name);
    const double whole = duration(point, 1, name);
    const double twice = duration(point, 2, name);
    if (whole == 0)
        return true;
    const double growth = (twice - whole) / (whole - half);
    const bool ok = growth > 1.8 && growth < 2.2 && twice - whole > whole / 2;
    printf("%s, twice the added work adds %.3f times the time: %s\n", ok ? "ok" : "FAILED", growth,
           name);
    return ok;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "run") == 0)
        return cli_main((const Benchmark *const[]){&mishap_benchmark, NULL}, argc, argv);
    Error error = {"usage: smembench-gpu-check verify|scale SWEEP"};
    Sweep sweep = {.catalog = built_in_benchmarks(), .seed = 1};
    if (argc != 3 || !sweep_add_file(&sweep, argv[2], &error))
        return (int)give_up(EXIT_USAGE, &error);
    if (!device_open(0, &device, &error))
        return (int)give_up(EXIT_NO_GPU, &error);
    workspace.unsampled = strcmp(argv[1], "verify") == 0;
    // Eight SMs fill the largest cluster, and keep the sanitizers quick.
    if (workspace.unsampled)
        device.limits.sms = (int)min64(device.limits.sms, 8);
    size_t failed = 0;
    for (const Point *point = sweep.points; point < sweep.points + sweep.count; point++) {
        Text name = {0};
        point_describe(&name, point);
        failed += workspace.unsampled ? isnan(duration(point, 0.004, name.bytes)) != 0
                                      : !scales(point, name.bytes);
        text_free(&name);
    }
    printf("%zu passed, %zu failed\n", sweep.count - failed, failed);
    sweep_free(&sweep);
    return failed ? EXIT_FAILED : EXIT_DONE;
}
