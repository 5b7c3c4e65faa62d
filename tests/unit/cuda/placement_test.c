// Real binding, on a described machine whose two packages are two of this one's CPUs.
#include "tests/unit/unit.h"

#include "harness/gpu/placement.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

static char outcome[256];

#ifdef HAVE_HWLOC

static void add_object(Text *xml, const char *type, int number, unsigned cpus) {
    text_add(xml,
             "<object type=\"%s\" os_index=\"%d\" cpuset=\"0x%x\" complete_cpuset=\"0x%x\" "
             "nodeset=\"0x1\" complete_nodeset=\"0x1\">",
             type, number, cpus, cpus);
}

// The GPU hangs off the second package.
static void describe_machine(const int cpus[2]) {
    const unsigned both = 1U << cpus[0] | 1U << cpus[1];
    Text xml = {0};
    text_add(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">\n");
    add_object(&xml, "Machine", 0, both);
    add_object(&xml, "NUMANode", 0, both);
    text_add(&xml, "</object>");
    for (int i = 0; i < 2; i++) {
        add_object(&xml, "Package", i, 1U << cpus[i]);
        add_object(&xml, "PU", cpus[i], 1U << cpus[i]);
        text_add(&xml, "</object>%s</object>",
                 i ? "<object type=\"PCIDev\" pci_busid=\"0000:41:00.0\" pci_type=\"0302 "
                     "[10de:2330] [10de:16c1] a1\"/>"
                   : "");
    }
    text_add(&xml, "</object></topology>\n");
    const int file = memfd_create("machine", 0);
    assert_int_equal(write(file, xml.bytes, xml.length), xml.length);
    text_clear(&xml);
    text_add(&xml, "/proc/self/fd/%d", file);
    assert_int_equal(setenv("HWLOC_XMLFILE", xml.bytes, 1) | setenv("HWLOC_THISSYSTEM", "1", 1), 0);
    text_free(&xml);
}

// The sets are bit masks over the two CPUs.
static void assert_placed(const int cpus[2], unsigned given, const char *pci_bus_id,
                          unsigned expected, const char *message) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = 0; i < 2; i++)
        if (given >> i & 1)
            CPU_SET((size_t)cpus[i], &set);
    assert_int_equal(sched_setaffinity(0, sizeof set, &set), 0);
    place_near_gpu(pci_bus_id, outcome, sizeof outcome);
    assert_int_equal(sched_getaffinity(0, sizeof set, &set), 0);
    assert_int_equal(CPU_ISSET((size_t)cpus[0], &set) | CPU_ISSET((size_t)cpus[1], &set) << 1,
                     expected);
    assert_non_null(strstr(outcome, message));
}

TEST(it_binds_near_the_gpu_and_only_within_its_own_cpus) {
    cpu_set_t own;
    int cpus[2] = {0};
    int found = 0;
    assert_int_equal(sched_getaffinity(0, sizeof own, &own), 0);
    for (int cpu = 0; cpu < 32 && found < 2; cpu++)
        if (CPU_ISSET((size_t)cpu, &own))
            cpus[found++] = cpu;
    if (found < 2)
        skip();
    describe_machine(cpus);
    assert_placed(cpus, 3, "0000:41:00.0", 2, "(near the GPU)");
    assert_placed(cpus, 1, "0000:41:00.0", 1, "none of them is near");
    assert_placed(cpus, 3, "0000:99:00.0", 3, "place is unknown");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_binds_near_the_gpu_and_only_within_its_own_cpus)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

TEST(it_says_that_hwloc_is_missing) {
    place_near_gpu("0000:41:00.0", outcome, sizeof outcome);
    assert_non_null(strstr(outcome, "built without hwloc"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_says_that_hwloc_is_missing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
