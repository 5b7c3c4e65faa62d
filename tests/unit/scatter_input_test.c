#include "tests/unit/unit.h"

#include "bench/scatter/input.h"
#include "bench/support/reference_sum.h"

static char *write_npy(const char *folder, const char *name, const char *header, const void *data,
                       size_t bytes) {
    char *path = format_string("%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(fprintf(file, "\x93NUMPY\1%c%c%c%s", 0, (int)strlen(header), 0, header) > 0);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
    return path;
}

// Items of two fields, which go to the groups 1, none, 1, 0 and none.
TEST(weights_meet_their_keys_in_every_layout) {
    const int16_t keys[] = {1, -1, 1, 0, 2};
    const float by_item[] = {1, 10, 2, 20, 3, 30, 4, 40, 5, 50};
    const float by_field[] = {1, 2, 3, 4, 5, 10, 20, 30, 40, 50};
    const struct {
        const char *header;
        const float *data;
    } layouts[] = {
        {"{'descr':'<f4','fortran_order':False,'shape':(5,2)}", by_item},
        {"{'descr':'<f4','fortran_order':True,'shape':(5,2)}", by_field},
        {"{'descr':'<f4','fortran_order':False,'shape':(2,5)}", by_field},
        {"{'descr':'<f4','fortran_order':True,'shape':(2,5)}", by_item},
    };
    const ScatterJob job = {.value_bytes = 4, .fields = 2, .groups = 2, .items = COUNT_OF(keys)};
    char folder[] = "/tmp/scatter-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *keys_path = write_npy(folder, "k.npy", "{'descr':'<i2','shape':(5,)}", keys, sizeof keys);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        char *path = write_npy(folder, "w.npy", layouts[i].header, layouts[i].data, sizeof by_item);
        const Point point = {.value = {[GROUPS] = 2},
                             .text = {[DATA] = keys_path, [WEIGHTS] = path}};
        ScatterInput input = {0};
        assert_works(scatter_make_input(&input, &point, &job, 1, &error));
        assert_memory_equal(input.values, by_field, sizeof by_field);
        assert_memory_equal(input.counts, ((uint32_t[]){1, 2}), 2 * sizeof(uint32_t));
        assert_memory_equal(input.sums, ((double[]){4, 4, 40, 40}), 4 * sizeof(double));
        scatter_free_input(&input);
        assert_int_equal(remove(path), 0);
        free(path);
    }
    assert_int_equal(remove(keys_path), 0);
    assert_int_equal(remove(folder), 0);
    free(keys_path);
}

// Its groups repeat, and several threads share it.
TEST(a_long_input_has_the_totals_of_one_pass) {
    enum { COUNT = 5 };
    const ScatterJob job = {
        .weights = WEIGHTS_WIDE, .value_bytes = 8, .fields = 1, .groups = COUNT, .items = 4500001};
    const Point point = {.text = {[DATA] = "zipf", [WEIGHTS] = "wide"}};
    ScatterInput input = {0};
    assert_works(scatter_make_input(&input, &point, &job, 1, &error));
    ReferenceSum sums[COUNT] = {0};
    uint32_t counts[COUNT] = {0};
    uint32_t words = 0;
    for (uint32_t item = 0; item < job.items; item++) {
        const union {
            double whole;
            uint32_t words[2];
        } value = {scatter_value(&job, 0, item, 1)};
        const uint32_t group = input.group_of[item];
        words += group + value.words[0] + value.words[1];
        if (group != SCATTER_FILTERED) {
            reference_sum_add(&sums[group], value.whole);
            counts[group]++;
        }
    }
    assert_int_equal(input.sum_of_words, words);
    assert_memory_equal(input.counts, counts, sizeof counts);
    // Zipf's first group has 1 / (1 + 1/2 + ... + 1/5) of the seven eighths that are not filtered.
    assert_in_range(counts[0], 0.38 * job.items, 0.386 * job.items);
    for (int group = 0; group < COUNT; group++)
        assert_true(input.sums[group] == reference_sum_value(&sums[group]));
    scatter_free_input(&input);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(weights_meet_their_keys_in_every_layout),
                                       cmocka_unit_test(a_long_input_has_the_totals_of_one_pass)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
