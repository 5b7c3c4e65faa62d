// The real benchmarks' plans and checks.
#include "tests/unit/unit.h"

#include "bench/support/run.h"
#include "harness/gpu/device.h"
#include "harness/results/reader.h"
#include "harness/sweep/sweep.h"
#include "tests/unit/cuda/small_card.h"

static int recorded(const Run *run, const char *key) {
    return (int)strtol(info_value(&run->info, key), NULL, 10);
}

static bool plans(const Point *point, const DeviceLimits *device) {
    void *state = allocate(1, point->benchmark->runner->state_bytes);
    error.text[0] = '\0';
    const bool planned = point->benchmark->runner->plan(point, device, state, &error);
    free(state);
    assert_true(planned || *error.text);
    return planned;
}

static void assert_plans_match(const char *folder) {
    Runs runs;
    Sweep sweep = {.catalog = built_in_benchmarks(), .preset = PRESET_FULL, .seed = 1};
    assert_works(runs_read(built_in_benchmarks(), &folder, 1, &runs, &error) &&
                 sweep_add_preset(&sweep, &error));
    const DeviceLimits device = {"",
                                 90,
                                 recorded(runs.runs, "sms"),
                                 recorded(runs.runs, "threads_per_sm"),
                                 recorded(runs.runs, "shared_per_sm"),
                                 recorded(runs.runs, "shared_per_block"),
                                 recorded(runs.runs, "shared_opt_in"),
                                 recorded(runs.runs, "shared_reserved"),
                                 recorded(runs.runs, "l2_bytes"),
                                 64 * GIB,
                                 64 * GIB};
    Text key = {0};
    size_t compared = 0;
    for (const Point *point = sweep.points; point < sweep.points + sweep.count; point++) {
        size_t row = 0;
        const Benchmark *benchmark = point->benchmark;
        const Sheet *sheet = run_sheet(runs.runs, benchmark->name);
        point_key(&key, point);
        // Rows that an earlier version recorded, or none did, say nothing of today's plan.
        if (strtol(run_benchmark_info(runs.runs, "version", benchmark->name), NULL, 10) !=
                benchmark->version ||
            !index_find(&sheet->keys, key.bytes, &row))
            continue;
        assert_int_equal(row_status(sheet, row),
                         plans(point, &device) ? STATUS_OK : STATUS_SKIPPED);
        compared++;
    }
    assert_true(compared > sweep.count / 4);
    text_free(&key);
    sweep_free(&sweep);
    runs_free(&runs);
}

TEST(the_full_preset_plans_as_it_ran_on_the_recorded_gpus) {
    assert_plans_match(PROJECT_FOLDER "/results/h100");
    assert_plans_match(PROJECT_FOLDER "/results/h200");
}

TEST(every_preset_point_plans_or_says_why_not_on_every_architecture) {
    for (int preset = 0; preset < PRESETS; preset++) {
        Sweep sweep = {.catalog = built_in_benchmarks(), .preset = (Preset)preset};
        assert_works(sweep_add_preset(&sweep, &error));
        for (const Capacity *capacity = capacities; capacity->arch; capacity++) {
            const DeviceLimits device = small_card(capacity);
            size_t planned = 0;
            for (size_t i = 0; i < sweep.count; i++)
                planned += plans(&sweep.points[i], &device);
            assert_in_range(planned, sweep.count * 3 / 4, sweep.count);
        }
        sweep_free(&sweep);
    }
}

// Here the kernels do nothing, so a check that passes could never fail.
TEST(every_check_catches_a_kernel_that_does_nothing) {
    static Workspace workspace = {.work_share = 0.004};
    Device device;
    Sweep sweep = {.catalog = built_in_benchmarks(), .seed = 1};
    assert_works(device_open(0, &device, &error));
    for (Catalog entry = sweep.catalog; *entry; entry++) {
        char *path = format_string(PROJECT_FOLDER "/bench/%s/verify.sweep", (*entry)->name);
        assert_works(sweep_add_file(&sweep, path, &error));
        free(path);
    }
    Catalog reached = built_in_benchmarks();
    for (const Point *point = sweep.points; point < sweep.points + sweep.count; point++) {
        const Benchmark *benchmark = point->benchmark;
        Trial trial;
        Result result;
        if (trial_begin(&trial, point, &device.limits, 1, &workspace, &result))
            trial_verify(&trial, benchmark->runner->launch, benchmark->runner->check);
        trial_end(&trial);
        if (result.status != STATUS_WRONG && result.status != STATUS_SKIPPED)
            fail_msg("%s is %s", sweep.seen.keys[point - sweep.points],
                     status_names[result.status]);
        reached += *reached == benchmark && result.status == STATUS_WRONG;
    }
    assert_null(*reached);
    sweep_free(&sweep);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_full_preset_plans_as_it_ran_on_the_recorded_gpus),
        cmocka_unit_test(every_preset_point_plans_or_says_why_not_on_every_architecture),
        cmocka_unit_test(every_check_catches_a_kernel_that_does_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
