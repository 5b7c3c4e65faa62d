#include "unit.h"

#include "harness/results/csv.h"
#include "harness/results/decimal.h"

TEST(text_survives_a_round_trip) {
    static const char *const cells[] = {"a,b",      "say \"x\"", "=1+1", "'=quoted",
                                        "-lane+31", "it's",      "é;µ"};
    Table table = table_create("key,value");
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        table_add(&table, "k");
        table_add(&table, "%s", cells[i]);
    }
    Text text = {0};
    csv_add_header(&text, &table);
    csv_add_rows(&text, &table);
    table_free(&table);
    assert_non_null(strstr(text_string(&text), "k,'=1+1\n"));
    assert_works(csv_parse(text.bytes, "file", "key", CSV_MAY_BE_CUT, &table, &error));
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        assert_string_equal(table_text(&table, i, "value"), cells[i]);
    table_free(&table);
    text_free(&text);
}

// Joins the column `n` with spaces.
static bool read_numbers(const char *text, Text *out) {
    Table table;
    bool ok = csv_parse(text, "file", "n", CSV_MAY_BE_CUT, &table, &error);
    if (ok)
        table.numeric[table_column(&table, "n")] = true;
    ok = ok && normalize_numbers(&table, &error);
    for (size_t row = 0; ok && row < table_rows(&table); row++)
        text_add_item(out, " ", table_text(&table, row, "n"));
    table_free(&table);
    return ok;
}

TEST(numbers_are_read_in_any_spelling) {
    static const char *const cases[][2] = {
        {"k;n\na;1,5\nb;1.024\nc;2,048\n", "1.5 1024 2.048"},
        {"k,n\na,\"1,024\"\nb,0.5\nc,9.0\n", "1024 0.5 9"},
        {"k;n\na;2.5e-05\nb;1,5\nc;1,5E+1\n", "2.5e-05 1.5 15"},
        {"k,n\na,1 048 576\nb,1.5E+3\n", "1048576 1500"},
        {"title\nK , N\n\n,\na,1\nk,n\nb,25", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text out = {0};
        assert_works(read_numbers(cases[i][0], &out));
        assert_string_equal(text_string(&out), cases[i][1]);
        text_free(&out);
    }
}

TEST(doubt_is_an_error_with_its_line) {
    static const char *const cases[][2] = {
        {"k;n\na;1,024\n", "line 2, column n: '1,024' could have"},
        {"k;n\na;1,5\nb;2.5\n", "line 3"},
        {"k,n\na,1,5\n", "line 2 has 3 fields"},
        {"k,n\na\n", "line 2 has 1 fields"},
        {"k,n\na,inf\n", "not a number"},
        {"k,n\n\"a,1\nb,2\n", "never closed"},
        {"n,N\n", "twice"},
        {"a,b\n", "no header"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(read_numbers(cases[i][0], &(Text){0}), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_survives_a_round_trip),
        cmocka_unit_test(numbers_are_read_in_any_spelling),
        cmocka_unit_test(doubt_is_an_error_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
