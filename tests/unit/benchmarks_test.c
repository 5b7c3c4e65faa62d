// The real benchmarks' descriptors, plans and checks.
#include "unit.h"

#include "bench/support/histogram_plan.h"
#include "harness/measure/device.h"
#include "harness/model/capacity.h"
#include "harness/store/reader.h"
#include "harness/sweep/sweep.h"

static void assert_known_columns(const Benchmark *benchmark, const char *where) {
    for (const char *at = where; *at; at += strcspn(at, " "), at += *at == ' ') {
        char *name = format_string("%.*s", (int)strcspn(at, "="), at);
        assert_non_null(find_axis(benchmark, name));
        free(name);
    }
}

static void assert_sound_figure(const Benchmark *benchmark, const Figure *figure) {
    assert_known_columns(benchmark, figure->where);
    assert_non_null(find_metric(benchmark, figure->y));
    assert_true(find_axis(benchmark, figure->x) || figure->kind == FIGURE_SCATTER);
    assert_true(!figure->model || find_metric(benchmark, figure->model));
    assert_true(!figure->series || find_axis(benchmark, figure->series));
    assert_true(!figure->panels || find_axis(benchmark, figure->panels));
}

TEST(descriptors_refer_only_to_their_own_columns) {
    for (Catalog entry = benchmarks; *entry; entry++) {
        const Benchmark *benchmark = *entry;
        assert_in_range(axis_count(benchmark), 1, MAX_AXES);
        assert_in_range(metric_count(benchmark), 1, MAX_METRICS);
        for (const Figure *figure = benchmark->figures; figure->name; figure++)
            assert_sound_figure(benchmark, figure);
        for (const Headline *headline = benchmark->headlines; headline && headline->title;
             headline++) {
            assert_known_columns(benchmark, headline->where);
            assert_non_null(find_metric(benchmark, headline->metric));
        }
        Table columns = result_columns(benchmark, NULL, 0);
        for (int column = 0; column < (int)columns.columns; column++)
            assert_int_equal(table_column(&columns, table_name(&columns, column)), column);
        table_free(&columns);
    }
}

static int recorded(const Run *run, const char *key) {
    return (int)strtol(info_value(&run->info, key), NULL, 10);
}

static bool plans(const Point *point, const DeviceLimits *device) {
    void *state = allocate(1, point->benchmark->state_bytes);
    error.text[0] = '\0';
    const bool planned = point->benchmark->plan(point, device, state, &error);
    free(state);
    assert_true(planned || *error.text);
    return planned;
}

static void assert_plans_match(const char *folder) {
    Run run;
    Sweep sweep = {.catalog = benchmarks, .preset = PRESET_FULL, .seed = 1};
    assert_works(run_read(benchmarks, folder, &run, &error) && sweep_add_preset(&sweep, &error));
    const DeviceLimits device = {"",
                                 90,
                                 recorded(&run, "sms"),
                                 recorded(&run, "threads_per_sm"),
                                 recorded(&run, "shared_per_sm"),
                                 recorded(&run, "shared_per_block"),
                                 recorded(&run, "shared_opt_in"),
                                 recorded(&run, "shared_reserved"),
                                 recorded(&run, "l2_bytes"),
                                 64 * GIB,
                                 64 * GIB};
    const Sheet *sheet = run.sheets;
    Text key = {0};
    for (const Point *point = sweep.points; point < sweep.points + sweep.count; point++) {
        size_t row = 0;
        while (sheet->benchmark != point->benchmark)
            sheet++;
        point_key(&key, point);
        if (!index_find(&sheet->keys, key.bytes, &row))
            fail_msg("%s lacks %s %s: record it again", folder, point->benchmark->name, key.bytes);
        assert_string_equal(table_text(&sheet->rows, row, "status"),
                            plans(point, &device) ? "ok" : "skipped");
    }
    text_free(&key);
    sweep_free(&sweep);
    run_free(&run);
}

TEST(the_full_preset_plans_as_it_ran_on_the_recorded_gpus) {
    assert_plans_match(PROJECT_FOLDER "/results/h100");
    assert_plans_match(PROJECT_FOLDER "/results/h200");
}

static DeviceLimits small_card(const Capacity *capacity) {
    return (DeviceLimits){"",
                          capacity->arch,
                          14,
                          capacity->threads_per_sm,
                          capacity->sm_kib << 10,
                          48 << 10,
                          capacity->block_kib << 10,
                          capacity->arch >= 80 ? 1024 : 0,
                          1 << 20,
                          4 * GIB,
                          3 * GIB + 512 * MIB};
}

TEST(every_preset_point_plans_or_says_why_not_on_every_architecture) {
    for (int preset = 0; preset < PRESETS; preset++) {
        Sweep sweep = {.catalog = benchmarks, .preset = (Preset)preset};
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

TEST(auto_always_has_a_strategy_that_fits) {
    for (const Capacity *capacity = capacities; capacity->arch; capacity++)
        for (uint32_t bins = 2; bins <= 1 << 20; bins += bins / 7 + 1)
            for (uint32_t count = 1; count < 1 << 29; count *= 8) {
                const DeviceLimits device = small_card(capacity);
                HistogramJob job = {.key_bytes = 4, .count = count, .bins = bins};
                assert_works(shape_strategy(choose_strategy(&job, &device), &job, &device, &error));
                assert_in_range(job.shared_bytes, 16, device.shared_opt_in);
                assert_true(job.blocks >= job.slices && job.blocks % job.slices == 0);
            }
}

TEST(a_large_input_shrinks_to_fit) {
    static Workspace workspace;
    Sweep sweep = {.catalog = benchmarks};
    assert_works(
        sweep_add_lines(&sweep, "histogram bytes=1Gi data=constant strategy=auto", &error));
    DeviceLimits device = small_card(capacities);
    device.free_bytes = 50 * MIB;
    Trial trial;
    Result result;
    assert_true(trial_begin(&trial, sweep.points, &device, 1, &workspace, &result));
    assert_int_equal(result.flags, 1 << FLAG_SHRUNK);
    assert_int_equal(workspace.buffers[0].bytes, 16 * MIB);
    trial_end(&trial);
    sweep_free(&sweep);
}

// Here the kernels do nothing, so a check that passes could never fail.
TEST(every_check_catches_a_kernel_that_does_nothing) {
    static Workspace workspace = {.work_share = 0.004};
    Device device;
    Sweep sweep = {.catalog = benchmarks, .seed = 1};
    assert_works(device_open(0, &device, &error) &&
                 sweep_add_file(&sweep, PROJECT_FOLDER "/tests/gpu/every_kernel.sweep", &error) &&
                 sweep_add_lines(&sweep, "pitfalls code=fixed", &error));
    Catalog reached = benchmarks;
    for (const Point *point = sweep.points; point < sweep.points + sweep.count; point++) {
        const Benchmark *benchmark = point->benchmark;
        Trial trial;
        Result result;
        if (trial_begin(&trial, point, &device.limits, 1, &workspace, &result))
            trial_verify(&trial, benchmark->launch, benchmark->check);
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
        cmocka_unit_test(descriptors_refer_only_to_their_own_columns),
        cmocka_unit_test(the_full_preset_plans_as_it_ran_on_the_recorded_gpus),
        cmocka_unit_test(every_preset_point_plans_or_says_why_not_on_every_architecture),
        cmocka_unit_test(auto_always_has_a_strategy_that_fits),
        cmocka_unit_test(a_large_input_shrinks_to_fit),
        cmocka_unit_test(every_check_catches_a_kernel_that_does_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
