// Seeded random expressions against the C compiler, and random tiles against what `fix` promises.
#include "unit.h"

#include "harness/base/file.h"
#include "harness/base/random.h"
#include "harness/model/expression.h"
#include "harness/model/search.h"

static const char *pick(Random *random, const char *const *words) {
    uint32_t count = 0;
    while (words[count])
        count++;
    return words[random_below(random, count)];
}

// NOLINTNEXTLINE(misc-no-recursion): the depth falls with each call
static void draw_expression(Random *random, int depth, Text *out) {
    const uint32_t kind = depth ? random_below(random, 10) : 0;
    if (kind == 0) {
        text_add(out, "%s",
                 pick(random, STRINGS("lane", "lane", "tid", "threadIdx.x", "0", "1", "3", "5u",
                                      "017", "31", "0x1F", "0xffffffff", "2147483647", "4294967296",
                                      "7ull", "2L")));
    } else if (kind == 1) {
        text_add(out, "%s ",
                 pick(random, STRINGS("-", "+", "~", "!", "(int)", "(unsigned)", "(size_t)")));
        draw_expression(random, depth - 1, out);
    } else if (kind <= 3) {
        text_add(out, "(");
        draw_expression(random, depth - 1, out);
        text_add(out, ")");
    } else {
        draw_expression(random, depth - 1, out);
        if (kind == 4) {
            text_add(out, " ? ");
            draw_expression(random, depth - 1, out);
        }
        text_add(out, " %s ",
                 kind == 4
                     ? ":"
                     : pick(random, STRINGS("*", "/", "%", "+", "-", "<<", ">>", "<", "<=", ">",
                                            ">=", "==", "!=", "&", "^", "|", "&&", "||")));
        draw_expression(random, depth - 1, out);
    }
}

static bool evaluate(const char *source, int lane, Wide *value) {
    Expression expression;
    assert_works(expression_parse(source, NAMES_LANE, &expression, &error));
    const bool defined = expression_evaluate(&expression, lane, 0, value, &error);
    expression_free(&expression);
    return defined;
}

TEST(expressions_agree_with_the_c_compiler) {
    Random random = {1};
    Text program = {0};
    Text source = {0};
    int compared = 0;
    text_add(&program, "#include <stdio.h>\nvolatile int lane, tid; volatile struct { unsigned x; "
                       "} threadIdx;\nint main(void) {\n");
    for (int i = 0; i < 3000; i++) {
        const int lane = (int)random_below(&random, LANES);
        Wide value = 0;
        text_clear(&source);
        draw_expression(&random, 4, &source);
        if (!evaluate(source.bytes, lane, &value))
            continue;
        compared++;
        text_add(&program,
                 "threadIdx.x = tid = lane = %d; if ((unsigned long)(%s) != %luul || ((%s) < 0) != "
                 "%d) return puts(\"%s\");\n",
                 lane, source.bytes, (unsigned long)value, source.bytes, value < 0, source.bytes);
    }
    text_add(&program, "}\n");
    assert_true(compared > 1500);
    assert_works(write_file("expressions.c", program.bytes, program.length, &error));
    // NOLINTNEXTLINE(cert-env33-c): a fixed command
    assert_int_equal(system("cc -w expressions.c -o expressions && ./expressions"), 0);
    text_free(&program);
    text_free(&source);
}

static Wide printed_index(const TileLayout *layout, int row, int col) {
    Text printed = {0};
    Text with_row = {0};
    Wide value = 0;
    layout_add_expression(&printed, layout);
    substitute(&with_row, printed.bytes, "row", format_number(row).text);
    text_clear(&printed);
    substitute(&printed, with_row.bytes, "col", format_number(col).text);
    assert_works(evaluate(printed.bytes, 0, &value));
    text_free(&printed);
    text_free(&with_row);
    return value;
}

static void assert_sound(const Tile *tile, const Candidate *candidate) {
    const TileLayout *layout = &candidate->layout;
    const int64_t size =
        (int64_t)tile->rows * tile->cols + layout_extra_bytes(tile, layout) / tile->element;
    bool *taken = allocate((size_t)size, sizeof *taken);
    for (int row = 0; row < tile->rows; row++)
        for (int col = 0; col < tile->cols; col++) {
            const int index = layout_index(layout, row, col);
            const int within = col % tile->granule;
            assert_in_range(index, 0, size - 1);
            assert_false(taken[index]);
            taken[index] = true;
            assert_int_equal(index % tile->granule, within);
            assert_int_equal(index - within, layout_index(layout, row, col - within));
            assert_true((row + col) % 7 || printed_index(layout, row, col) == index);
        }
    free(taken);
    int64_t wavefronts = 0;
    for (size_t i = 0; i < tile->request_count; i++) {
        const Request request = layout_request(tile, layout, &tile->requests[i]);
        wavefronts += request_cost(&request).wavefronts;
    }
    assert_int_equal(wavefronts, candidate->wavefronts);
}

static void draw_tile(Random *random, Tile *tile) {
    const int element = 1 << random_below(random, 4);
    const char *shape =
        pick(random, STRINGS("32x32", "64x64", "16x128", "48x24", "33x17", "64x16", "7x96"));
    assert_works(tile_start(tile, shape, element, 4, &error));
    for (int i = 0; i < 2; i++) {
        const int width = (int)min64(16, element << random_below(random, 4));
        const char *op = pick(random, STRINGS("load", "store"));
        const char *row = pick(random, STRINGS("lane", "lane/2+i", "4*lane", "lane%8+8*i", "i"));
        const char *col = pick(random, STRINGS("i", "lane", "lane/8+i", "lane%2"));
        char *access = format_string("%s/%d:(%s)%%%d,(%s)%%%d*%d", op, width, row, tile->rows, col,
                                     tile->cols / (width / element), width / element);
        assert_works(tile_add_access(tile, access, &error));
        free(access);
    }
}

TEST(layouts_are_one_to_one_aligned_and_cost_what_is_listed) {
    Random random = {1};
    size_t improved = 0;
    for (int round = 0; round < 60; round++) {
        Tile tile;
        Search search;
        draw_tile(&random, &tile);
        assert_works(search_layouts(&tile, &search, &error));
        improved += search.count > 1;
        for (size_t i = 0; i < search.count; i++) {
            assert_sound(&tile, &search.candidates[i]);
            assert_true(search.candidates[i].wavefronts >=
                        (i ? search.candidates[i - 1].wavefronts : search.ideal));
        }
        tile_free(&tile);
    }
    assert_true(improved > 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_agree_with_the_c_compiler),
        cmocka_unit_test(layouts_are_one_to_one_aligned_and_cost_what_is_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
