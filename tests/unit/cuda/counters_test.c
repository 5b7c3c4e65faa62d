#include "tests/unit/unit.h"

#include "harness/gpu/counters.h"

#ifdef HAVE_CUPTI
#include <dlfcn.h>

// CUPTI loads its helpers with RTLD_DEEPBIND, which the sanitizers refuse.
void *dlopen(const char *file, int mode) {
    return ((__typeof__(&dlopen))dlsym(RTLD_NEXT, "dlopen"))(file, mode & ~RTLD_DEEPBIND);
}

TEST(every_counter_resolves_on_every_chip) {
    static const char *const chips[] = {"GV100", "TU102", "TU116", "GA100", "GA102",
                                        "AD102", "GH100", "GB100", "GB202"};
    for (size_t chip = 0; chip < COUNT_OF(chips); chip++) {
        Profiler *profiler = NULL;
        assert_works(profiler_open_chip(chips[chip], &profiler, &error));
        for (Catalog entry = built_in_benchmarks(); *entry; entry++) {
            const char *names[MAX_COUNTERS];
            int places[MAX_COUNTERS];
            const size_t count = counter_names(*entry, names, places);
            assert_works(count == 0 || profiler_select(profiler, names, count, &error));
        }
        const char *mixed[] = {WAVEFRONTS_COUNTER, "no__such.sum", CONFLICTS_COUNTER};
        assert_refused(profiler_select(profiler, mixed, COUNT_OF(mixed), &error),
                       "no metric 'no__such.sum'");
        profiler_close(profiler);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_counter_resolves_on_every_chip)};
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
