#include "tests/unit/unit.h"

#include "harness/gpu/counters.h"

#ifdef HAVE_CUPTI
#include <dlfcn.h>

// CUPTI loads its helpers with RTLD_DEEPBIND, which the sanitizers refuse.
void *dlopen(const char *file, int mode) {
    return ((__typeof__(&dlopen))dlsym(RTLD_NEXT, "dlopen"))(file, mode & ~RTLD_DEEPBIND);
}

static size_t missing;
// CUDA 12's CUPTI has no L2 counter for DGX Spark's chip either.
static bool lacks_l2;

static void note_missing(const char *name) {
    // Only the Tegra chips lack a counter: they have no DRAM of their own.
    if (!lacks_l2 || strcmp(name, "lts__t_bytes.sum") != 0)
        assert_string_equal(name, DRAM_BYTES_COUNTER);
    missing++;
}

static void assert_selects(Profiler *profiler, const Benchmark *benchmark) {
    static Batch batch = {.count = 1, .report_missing = note_missing};
    const Point point = {.benchmark = benchmark};
    size_t wanted = 0;
    for (const Metric *metric = benchmark->metrics; metric->name; metric++)
        wanted += metric->counter != NULL;
    CounterList list;
    const size_t missing_before = missing;
    batch.points = &point;
    assert_works(counters_select(profiler, &batch, &list, &error));
    batch.points = NULL;
    assert_int_equal(list.all + missing - missing_before, wanted);
    for (size_t i = 0; i < list.all; i++)
        assert_string_equal(benchmark->metrics[list.places[i]].counter, list.names[i]);
}

// CUPTI is slow to take a list, so one benchmark stands for all: it has each of their counters.
static Benchmark with_every_counter(void) {
    static Metric metrics[MAX_COUNTERS];
    int count = 0;
    for (Catalog entry = built_in_benchmarks(); *entry; entry++)
        for (const Metric *metric = (*entry)->metrics; metric->name; metric++) {
            int i = 0;
            while (metric->counter && i < count && strcmp(metrics[i].counter, metric->counter) != 0)
                i++;
            if (metric->counter && i == count)
                metrics[count++] = *metric;
        }
    return (Benchmark){.metrics = metrics};
}

TEST(every_chip_keeps_the_counters_that_it_has) {
    const Benchmark benchmark = with_every_counter();
    const char *const *chips = NULL;
    size_t count = 0;
    assert_works(profiler_list_chips(&chips, &count, &error));
    assert_true(count >= 9);
    for (size_t chip = 0; chip < count; chip++) {
        // Xavier is on the list, but CUPTI has no range profiler for it.
        if (strcmp(chips[chip], "GV11B") == 0)
            continue;
        Profiler *profiler = NULL;
        const size_t missing_before = missing;
        lacks_l2 = CUDART_VERSION < 13000 && strcmp(chips[chip], "GB20B") == 0;
        assert_works(profiler_open_chip(chips[chip], &profiler, &error));
        assert_selects(profiler, &benchmark);
        const bool is_tegra = chips[chip][strlen(chips[chip]) - 1] == 'B';
        assert_int_equal(missing - missing_before, is_tegra + lacks_l2);
        profiler_close(profiler);
    }
}

TEST(an_unknown_name_is_told_from_the_rest) {
    Profiler *profiler = NULL;
    const char *mixed[] = {WAVEFRONTS_COUNTER, "no__such.sum", CONFLICTS_COUNTER};
    assert_works(profiler_open_chip("GH100", &profiler, &error));
    assert_refused(profiler_select(profiler, mixed, COUNT_OF(mixed), &error),
                   "no metric 'no__such.sum'");
    profiler_close(profiler);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_chip_keeps_the_counters_that_it_has),
        cmocka_unit_test(an_unknown_name_is_told_from_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

TEST(the_message_gives_the_cause_and_the_remedy) {
    Profiler *profiler = NULL;
    assert_refused(counters_open(0, &profiler, &error),
                   "built without CUPTI's range profiler; build with");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_message_gives_the_cause_and_the_remedy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
