// The histogram's generated keys and the user's own.
#include "unit.h"

#include "bench/histogram/key_file.h"
#include "bench/support/distribution.h"
#include "harness/base/file.h"

#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define NPY(type, shape, data)                                                                     \
    BYTES("\x93NUMPY\1\0\x21\0{'descr':'" type "','shape':(" shape ")}   " data)

// The keys, as "1 2".
static bool read_keys(const char *bytes, size_t length, Text *out) {
    char *path = format_string("keys-%d.bin", getpid());
    KeyFile file;
    uint32_t keys[8];
    assert_works(write_file(path, bytes, length, &error));
    const bool ok = key_file_open(&file, path, 2, &error) &&
                    key_file_read(&file, 300, keys, file.count, &error);
    for (size_t i = 0; ok && i < file.count; i++)
        text_add_item(out, " ", format_size(keys[i]).text);
    key_file_close(&file);
    assert_int_equal(unlink(path), 0);
    free(path);
    return ok;
}

typedef struct {
    const char *bytes;
    size_t length;
    const char *expected;
} Case;

TEST(integers_of_any_size_and_order_are_read) {
    static const Case cases[] = {
        {BYTES("\1\0\2\1"), "1 258"},
        {NPY("|u1", "2,  ", "\7\xff"), "7 255"},
        {NPY(">u2", "2, 1", "\1\2\0\3"), "258 3"},
        {NPY("<i8", "1,  ", "\5\0\0\0\0\0\0\0"), "5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text out = {0};
        assert_works(read_keys(cases[i].bytes, cases[i].length, &out));
        assert_string_equal(text_string(&out), cases[i].expected);
        text_free(&out);
    }
}

TEST(a_bad_file_is_never_counted) {
    static const Case cases[] = {
        {BYTES(""), "no keys"},
        {BYTES("\1\0\2"), "cut off"},
        {BYTES("\0\2"), "big-endian"},
        {BYTES("\1\0\x2c\1"), "key 1 is 300"},
        {BYTES("PK\3\4"), ".npz"},
        {BYTES("\x93NUMPY\1\0\x21\0{"), "inside its header"},
        {NPY("<u2", "3,  ", "\1\0\2\0"), "cut off"},
        {NPY("<u2", "1,  ", "\1\0\2\0"), "too long"},
        {NPY("<f4", "1,  ", "\0\0\0\0"), "its type is '<f4'"},
        {NPY("|i1", "1,  ", "\xff"), "negative"},
        {NPY("<u8", "1,  ", "\1\0\0\0\1\0\0\0"), "out of range"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(read_keys(cases[i].bytes, cases[i].length, &(Text){0}), cases[i].expected);
}

enum { KEYS = 100000, BINS = 100 };

// Returns how often a key differs from the one before.
static int count_keys(Distribution distribution, int *counts) {
    static uint32_t keys[KEYS];
    int changes = 0;
    memset(counts, 0, BINS * sizeof *counts);
    draw_keys(distribution, BINS, 1, keys, KEYS);
    for (int i = 0; i < KEYS; i++) {
        assert_in_range(keys[i], 0, BINS - 1);
        counts[keys[i]]++;
        changes += i && keys[i] != keys[i - 1];
    }
    return changes;
}

TEST(each_distribution_has_its_shape) {
    int counts[BINS];
    assert_true(count_keys(DATA_UNIFORM, counts) > KEYS * 0.98);
    assert_in_range(counts[BINS - 1], 900, 1100);
    assert_true(count_keys(DATA_ZIPF, counts) > KEYS * 0.9);
    assert_in_range(counts[0], 10 * counts[9] - 10, 10 * counts[9] + 10);
    assert_int_equal(count_keys(DATA_CONSTANT, counts), 0);
    assert_int_equal(count_keys(DATA_SORTED, counts), BINS - 1);
    count_keys(DATA_ONEBANK, counts);
    assert_int_equal(counts[0] + counts[32] + counts[64] + counts[96], KEYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_of_any_size_and_order_are_read),
        cmocka_unit_test(a_bad_file_is_never_counted),
        cmocka_unit_test(each_distribution_has_its_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
