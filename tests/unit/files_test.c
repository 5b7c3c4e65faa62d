// Text as editors save it, and folders that must not collide.
#include "unit.h"

#include "harness/base/encoding.h"
#include "harness/base/file.h"

#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1

TEST(a_byte_order_mark_names_the_encoding) {
    static const struct {
        const char *bytes;
        size_t length;
        const char *text;
    } cases[] = {
        {BYTES("\xef\xbb\xbfx\xc2\xb5\r\ny\rz\x1a"), "xµ\ny\nz"},
        {BYTES("\xff\xfex\0\xb5\0\r\0\n\0"), "xµ\n"},
        {BYTES("\xfe\xff\0x\xd8\x3d\xde\x00"), "x\U0001f600"},
        {BYTES("\xff\xfe\0\0x\0\0\0"), "x"},
        {BYTES("x\xb5y\xc2\xa0z\xe2\x82"), "x\ufffdy z\ufffd\ufffd"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        assert_works(decode_text(cases[i].bytes, cases[i].length, &text, &error));
        assert_string_equal(text_string(&text), cases[i].text);
        text_free(&text);
    }
    assert_refused(decode_text(BYTES("x\0y\0"), &(Text){0}, &error), "no byte-order mark");
}

TEST(printable_text_is_one_line_of_valid_utf8) {
    Text text = {0};
    text_add_printable(&text, "µ\n\x1b[\xc2\x9bx\xffy\xef\xbf\xbf");
    assert_string_equal(text_string(&text), "µ  [ x\ufffdy ");
    text_free(&text);
}

TEST(runs_that_start_together_get_their_own_folders) {
    char parent[] = "/tmp/smembench-XXXXXX";
    char *folders[3];
    assert_non_null(mkdtemp(parent));
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_works((folders[i] = make_dated_folder(parent, &error)) != NULL);
    // A folder that was given out twice could be removed only once.
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        assert_int_equal(rmdir(folders[i]), 0);
        free(folders[i]);
    }
    assert_int_equal(rmdir(parent), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_byte_order_mark_names_the_encoding),
        cmocka_unit_test(printable_text_is_one_line_of_valid_utf8),
        cmocka_unit_test(runs_that_start_together_get_their_own_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
