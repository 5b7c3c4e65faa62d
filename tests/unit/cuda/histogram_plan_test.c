#include "tests/unit/unit.h"

#include "bench/histogram/run_plan.h"
#include "harness/sweep/sweep.h"
#include "tests/unit/cuda/small_card.h"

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
    Sweep sweep = {.catalog = built_in_benchmarks()};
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_always_has_a_strategy_that_fits),
        cmocka_unit_test(a_large_input_shrinks_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
