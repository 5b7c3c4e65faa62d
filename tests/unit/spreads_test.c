#include "tests/unit/unit.h"

#include "harness/results/selection.h"

// A misspelt metric would match nothing, and its figure would trip the gate.
TEST(every_spread_names_a_timed_metric_and_real_axes) {
    for (Catalog entry = built_in_benchmarks(); *entry; entry++)
        for (const Spread *spread = (*entry)->spreads; spread && spread->metric; spread++) {
            const Metric *metric = NULL;
            Selection selection;
            assert_works(choose_metric(*entry, spread->metric, &metric, &error));
            assert_string_equal(metric->name, spread->metric);
            assert_true(metric->basis != BASIS_NONE && spread->share > 0);
            assert_works(selection_parse(*entry, spread->where, &selection, &error));
            selection_free(&selection);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spread_names_a_timed_metric_and_real_axes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
