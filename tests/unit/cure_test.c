// From requests that are made up here to the layouts that a trace suggests.
#include "unit.h"

#include "harness/model/tile_text.h"
#include "harness/trace/cure.h"
#include "harness/trace/samples.h"

#include <stdlib.h>

typedef struct {
    Op op;
    int width;
    int lane_bytes, step_bytes, steps; // lane l of step s is at l * lane_bytes + s * step_bytes
} Strided;

static void make_instruction(const Trace *trace, Instruction *made, const Strided *access) {
    *made = (Instruction){.opcode = "",
                          .function = "k<float, 16, 8>",
                          .op = access->op,
                          .file = "k.cu",
                          .line = 9,
                          .caller = "",
                          .width = access->width};
    const Rule rule = rule_of(trace, made);
    for (int step = 0; step < access->steps; step++) {
        Sample sample = {.requests = 5};
        for (int lane = 0; lane < LANES; lane++) {
            sample.offsets[lane] = lane * access->lane_bytes + step * access->step_bytes;
            sample.sources[lane] = op_copies(access->op) ? lane * access->width : 0;
        }
        add_sample(made, &sample);
        const Request request = request_of(made, &made->samples[step]);
        const Cost cost = predict_cost(&rule, &request);
        made->requests += 5;
        made->wavefronts += 5 * cost.wavefronts;
        made->ideal += 5 * (cost.wavefronts - cost.conflicts);
        made->high = sample.offsets[LANES - 1] + access->width;
    }
}

static int32_t placed_offset(const Tile *tile, const TileLayout *layout, int32_t offset) {
    const int32_t index = offset / tile->element;
    return layout_index(tile, layout, index / tile->cols, index % tile->cols) * tile->element +
           offset % tile->element;
}

// Places every request anew, checking that no access is torn and that no two bytes meet.
static int64_t wavefronts_under(const Trace *trace, const Tile *tile, const TileLayout *layout) {
    static int32_t owners[MAX_SHARED_BYTES];
    memset(owners, 0, sizeof owners);
    int64_t wavefronts = 0;
    for (const Instruction *at = trace->instructions;
         at < trace->instructions + trace->instruction_count; at++)
        for (size_t i = 0; i < at->sample_count; i++) {
            Request request = request_of(at, &at->samples[i]);
            for (int32_t *offset = request.offsets; offset < request.offsets + LANES; offset++) {
                const int32_t placed = placed_offset(tile, layout, *offset);
                assert_int_equal(placed % request.width, 0);
                assert_int_equal(placed_offset(tile, layout, *offset + request.width - 1),
                                 placed + request.width - 1);
                assert_true(!owners[placed] || owners[placed] == *offset + 1);
                owners[placed] = *offset + 1;
                *offset = placed;
            }
            const Rule rule = rule_of(trace, at);
            wavefronts += at->samples[i].requests * predict_cost(&rule, &request).wavefronts;
        }
    return wavefronts;
}

static void describe(Text *out, const Trace *trace, const Cure *cure) {
    for (const Suggestion *it = cure->suggestions; it < cure->suggestions + cure->count; it++) {
        if (!it->splits)
            assert_int_equal(wavefronts_under(trace, &cure->tile, &it->layout), it->wavefronts);
        layout_add_name(out, &cure->tile, &it->layout);
        text_add(out, " %+d%s%s; ", (int)(it->wavefronts - it->ideal), it->splits ? " split" : "",
                 it - cure->suggestions == cure->arithmetic ? " pays" : "");
    }
    for (const Pitch *it = cure->pitches; it < cure->pitches + cure->pitch_count; it++)
        text_add(out, "%s %d to %d; ", cure->rows_declared ? cure->array.stem : "rows", it->length,
                 it->pitch);
}

static char *statement = "t[a] = t[b];";

// Both accesses are in the `statement`, after the `declaration`.
static void assert_suggests(char *declaration, const Strided *store, const Strided *load,
                            const char *expected) {
    Instruction instructions[2];
    SourceLine sources[] = {
        {.file = "k.cu", .line = 1, .text = "#define N 32"},
        {.file = "k.cu", .line = 2, .text = "__shared__ half t[8][8];"},
        {.file = "k.cu", .line = 3, .text = "constexpr int M = N + N; // rows"},
        {.file = "k.cu", .line = 4, .text = "template <typename T, const int ROWS = 2,"},
        {.file = "k.cu", .line = 5, .text = "int PARTS = (1 + 1)> __global__ void k() {"},
        {.file = "k.cu", .line = 7, .text = declaration},
        {.file = "k.cu", .line = 8, .text = "[N];"},
        {.file = "k.cu", .line = 9, .text = statement}};
    const Trace trace = {.kernels = &(TracedKernel){.arch = 90},
                         .kernel_count = 1,
                         .instructions = instructions,
                         .instruction_count = COUNT_OF(instructions),
                         .sources = sources,
                         .source_count = COUNT_OF(sources)};
    make_instruction(&trace, &instructions[0], store);
    make_instruction(&trace, &instructions[1], load);
    size_t count = 0;
    Region *regions = find_wasteful_regions(&trace, &count);
    assert_int_equal(count, 1);
    const Cure cure = search_cure(&trace, regions);
    Text found = {0};
    describe(&found, &trace, &cure);
    assert_string_equal(text_string(&found), expected);
    for (const Pitch *it = cure.pitches; it < cure.pitches + cure.pitch_count; it++)
        assert_int_equal(search_pitch(&trace, regions, cure.tile.element, it->length).pitch,
                         it->pitch);
    text_free(&found);
    regions_free(regions, count);
    free(instructions[0].samples);
    free(instructions[1].samples);
}

#define STRIDED(op_, width_, lane, step, steps_)                                                   \
    &(Strided) {                                                                                   \
        .op = (op_), .width = (width_), .lane_bytes = (lane), .step_bytes = (step),                \
        .steps = (steps_)                                                                          \
    }
#define FLAT "__shared__ float t[SIZE];"

TEST(a_layout_suits_the_store_as_well_as_the_load) {
    const Strided *columns = STRIDED(OP_LOAD, 4, 128, 4, 32);
    assert_suggests(FLAT, STRIDED(OP_STORE, 4, 4, 128, 32), columns,
                    "pad 1 per 32 +0 pays; Swizzle<5,0,5> +0; rows 32 to 33; ");
    // Padding by one float would misalign these, so four lanes must go on sharing a bank.
    assert_suggests(
        FLAT, STRIDED(OP_STORE, 16, 16, 512, 8), columns,
        "pad 4 per 32 +480 pays; Swizzle<3,2,3> +480; pad 1 per 32 +0 split; rows 32 to 36; ");
}

TEST(rows_need_not_be_a_power_of_two) {
    assert_suggests(FLAT, STRIDED(OP_STORE, 4, 4, 128, 96), STRIDED(OP_LOAD, 4, 384, 4, 96),
                    "pad 1 per 96 +0 pays; Swizzle<5,0,5> +0; rows 96 to 97; rows 48 to 49; ");
}

TEST(a_declaration_gives_the_row_unless_the_build_changed_it) {
    const Strided *rows = STRIDED(OP_STORE, 4, 4, 128, 64);
    const Strided *every_other_row = STRIDED(OP_LOAD, 4, 256, 4, 32);
    assert_suggests(
        "__shared__ float u[4], t[M]", rows, every_other_row,
        "pad 1 per 32 +160; pad 1 per 64 +0; Swizzle<5,0,6> +0; float t[64] 32 to 33; ");
    assert_suggests("__shared__ float t[4 * N][N];", rows, every_other_row,
                    "pad 1 per 64 +0 pays; Swizzle<5,0,6> +0; rows 64 to 65; rows 32 to 33; ");
}

TEST(a_templates_arguments_give_the_sizes) {
    assert_suggests(
        "__shared__ T t[ROWS * 4][4 * PARTS];", STRIDED(OP_STORE, 4, 4, 128, 64),
        STRIDED(OP_LOAD, 4, 256, 4, 32),
        "pad 1 per 32 +160; pad 1 per 64 +0; Swizzle<5,0,6> +0; float t[64] 32 to 33; ");
}

TEST(the_indices_of_a_flat_array_give_its_rows) {
    statement = "t[(2 * y) * N + x] = u[M * x];";
    assert_suggests("__shared__ float t[M * N];", STRIDED(OP_STORE, 4, 4, 128, 64),
                    STRIDED(OP_LOAD, 4, 256, 4, 32),
                    "pad 1 per 32 +160; pad 1 per 64 +0; Swizzle<5,0,6> +0; float t 32 to 33; ");
    statement = "t[a] = t[b];";
}

TEST(wmma_is_given_no_arithmetic) {
    statement = "wmma::load_matrix_sync(fragment, &t[a], 32);";
    assert_suggests(FLAT, STRIDED(OP_STORE, 4, 4, 128, 32), STRIDED(OP_LOAD, 4, 128, 4, 32),
                    "pad 1 per 32 +0; Swizzle<5,0,5> +0; rows 32 to 33; ");
    statement = "t[a] = t[b];";
}

// A swizzle suits the copy better, but wmma cannot use one.
TEST(wmma_is_given_the_best_pitch_where_a_swizzle_would_win) {
    const Strided *copy = STRIDED(OP_CP_ASYNC_CG, 16, 16, 512, 32);
    const Strided *load = STRIDED(OP_LDMATRIX_X4, 16, 512, 16, 32);
    assert_suggests("__shared__ half t[32][256];", copy, load,
                    "Swizzle<3,3,5> +0 pays; pad 8 per 256 +1040; ");
    statement = "wmma::load_matrix_sync(fragment, &t[a][0], 256);";
    assert_suggests("__shared__ half t[32][256];", copy, load,
                    "pad 8 per 256 +1040; Swizzle<3,3,5> +0; half t[32] 256 to 264; ");
    statement = "t[a] = t[b];";
}

// As in a matrix product, whose loads would each become four.
TEST(arithmetic_that_splits_wide_loads_is_not_recommended) {
    assert_suggests(FLAT, STRIDED(OP_STORE, 16, 32, 16, 2), STRIDED(OP_LOAD, 16, 0, 16, 64),
                    "pad 4 per 8 +0; Swizzle<1,2,3> +0; rows 8 to 12; ");
}

TEST(atomics_on_one_address_have_no_cure) {
    assert_suggests(FLAT, STRIDED(OP_STORE, 4, 4, 128, 8), STRIDED(OP_MIN, 4, 0, 4, 256), "");
}

// What a swizzle adds to rows of 68 floats, in a kernel that also has this operation.
static int64_t extra_bytes_beside(Op op) {
    Instruction instructions[3] = {[2] = {.opcode = "", .file = "", .caller = "", .op = op}};
    const Trace trace = {.kernels = &(TracedKernel){.arch = 90},
                         .kernel_count = 1,
                         .instructions = instructions,
                         .instruction_count = COUNT_OF(instructions)};
    make_instruction(&trace, &instructions[0], STRIDED(OP_STORE, 4, 4, 272, 32));
    make_instruction(&trace, &instructions[1], STRIDED(OP_LOAD, 4, 272, 4, 64));
    size_t count = 0;
    Region *regions = find_wasteful_regions(&trace, &count);
    const Cure cure = search_cure(&trace, regions);
    regions_free(regions, count);
    free(instructions[0].samples);
    free(instructions[1].samples);
    assert_int_equal(cure.count, 2);
    assert_true(layout_swizzles(&cure.suggestions[1].layout));
    return cure.suggestions[1].extra_bytes;
}

TEST(an_array_grows_by_whole_lines_where_copies_need_them) {
    assert_int_equal(extra_bytes_beside(OP_LOAD), 16);
    assert_int_equal(extra_bytes_beside(OP_CP_ASYNC_CG), LINE_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layout_suits_the_store_as_well_as_the_load),
        cmocka_unit_test(a_templates_arguments_give_the_sizes),
        cmocka_unit_test(the_indices_of_a_flat_array_give_its_rows),
        cmocka_unit_test(wmma_is_given_no_arithmetic),
        cmocka_unit_test(wmma_is_given_the_best_pitch_where_a_swizzle_would_win),
        cmocka_unit_test(rows_need_not_be_a_power_of_two),
        cmocka_unit_test(a_declaration_gives_the_row_unless_the_build_changed_it),
        cmocka_unit_test(arithmetic_that_splits_wide_loads_is_not_recommended),
        cmocka_unit_test(atomics_on_one_address_have_no_cure),
        cmocka_unit_test(an_array_grows_by_whole_lines_where_copies_need_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
