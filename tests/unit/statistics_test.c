#include "unit.h"

#include "harness/base/random.h"

TEST(the_interval_takes_the_tabulated_ranks) {
    static const int ranks[][2] = {{6, 1}, {9, 2}, {20, 6}, {100, 40}};
    double samples[100];
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        const int count = ranks[i][0];
        for (int sample = 0; sample < count; sample++)
            samples[sample] = count - sample;
        const Estimate estimate = estimate_median(samples, (size_t)count);
        assert_true(estimate.median == (count + 1) / 2.0);
        assert_true(estimate.low == ranks[i][1] && estimate.high == count + 1 - ranks[i][1]);
    }
    assert_true(isnan(estimate_median(samples, 5).low));
    assert_true(isnan(estimate_median(samples, 0).median));
}

TEST(the_interval_covers_a_skewed_median_95_times_in_100) {
    Random random = {1};
    int covered = 0;
    for (int round = 0; round < 2000; round++) {
        double samples[30];
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            samples[i] = -log((random_below(&random, 1 << 30) + 0.5) / (1 << 30));
        const Estimate estimate = estimate_median(samples, COUNT_OF(samples));
        covered += estimate.low <= M_LN2 && M_LN2 <= estimate.high;
    }
    assert_in_range(covered, 1880, 1960);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_takes_the_tabulated_ranks),
        cmocka_unit_test(the_interval_covers_a_skewed_median_95_times_in_100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
