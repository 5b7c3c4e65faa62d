// Any access that an index expression can describe, with its predicted, timed and counted cost.
// The random ones test the bank model on whatever GPU this is.
#include "bench/support/request.h"
#include "harness/base/random.h"
#include "harness/model/request_input.h"

enum { OP, WIDTH, INDEX, ACTIVE, RANDOM };

static const Axis axes[] = {
    [OP] = {"op", "add is an atomic add of a run-time value, inc of the constant 1", AXIS_CHOICE,
            .choices = op_names, .quick = "load"},
    [WIDTH] = {"width", "bytes a lane: 1, 2, 4, 8 or 16; the matrix operations always have 16",
               AXIS_NUMBER, 1, 16, .quick = "4"},
    [INDEX] = {"index", "a C expression of lane, in elements of that width", AXIS_TEXT,
               .quick = "lane"},
    [ACTIVE] = {"active", "a C expression that says which lanes take part", AXIS_TEXT,
                .quick = "1"},
    [RANDOM] = {"random", "from 1 on, the number of a seeded pattern that replaces the other axes",
                AXIS_NUMBER, 0, MIB, .quick = "0"},
    {0},
};

#define WIDE_INDICES "0,lane,lane/2,lane/4,lane%8,lane%16,2*lane,8*lane,9*lane"
// Those that others have published timings of.
#define PUBLISHED_INDICES                                                                          \
    "lane,lane/2,lane/32,(lane%2)*32+lane/2,(lane%4)*32+lane/4,(lane%8)*32+lane/"                  \
    "8,(lane%16)*32+lane/16"
#define PUBLISHED_FIGURE(width)                                                                    \
    {                                                                                              \
        "published" #width, #width "-byte loads: measured cycles beside published time ratios",    \
            FIGURE_BARS, "op=load active=1 random=0 width=" #width " index=" PUBLISHED_INDICES,    \
            "index", "cycles_per_request",                                                         \
            .log_y = true, .published = "quantity=pattern_time width=" #width,                     \
            .published_unit = "quantity=pattern_time width=4 index=lane"                           \
    }
#define WELL_KNOWN                                                                                 \
    "op=load,store width=4,8,16 index=" WIDE_INDICES,                                              \
        "op=load,store width=8,16 index=lane active=lane<8,lane<16,lane%2",                        \
        "op=load,store width=1,2,4 index=lane,32*lane,33*lane,32*lane+(lane^5)",                   \
        "op=load width=4,8,16 index=" PUBLISHED_INDICES, "op=add,inc index=0,lane,lane/2,32*lane", \
        "op=ldmatrix.x1,ldmatrix.x2,ldmatrix.x4,stmatrix.x1,stmatrix.x2,stmatrix.x4 "              \
        "index=lane,8*lane,9*lane,8*lane+lane%8"

static const Figure figures[] = {
    {"wide", "16-byte accesses by index", FIGURE_BARS,
     "op=load,store width=16 active=1 random=0 index=" WIDE_INDICES, "index", "cycles_per_request",
     .panels = "op", .model = "cycles_predicted"},
    {"model", "Timed against predicted cost, for every pattern", FIGURE_SCATTER, "",
     "cycles_predicted", "cycles_per_request", .model = "cycles_predicted"},
    PUBLISHED_FIGURE(4),
    PUBLISHED_FIGURE(8),
    PUBLISHED_FIGURE(16),
    {0},
};

static void draw_index(Random *random, Text *index) {
    const uint32_t span = 16U << random_below(random, 6);
    const uint32_t family = random_below(random, 5);
    if (family == 0) { // linear over XOR, as swizzles are
        for (int bit = 0; bit < 5; bit++)
            text_add(index, "%s(lane>>%d&1)*%u", bit ? "^" : "", bit,
                     random_below(random, 4) ? random_below(random, span) : 0);
        return;
    }
    if (family == 1) { // paired but for one lane
        text_add(index, "lane==%u?", random_below(random, LANES));
        text_add(index, "%u:", random_below(random, span));
    }
    // Setting bit 0 or 1 pairs the lanes, as merging wide loads need; the others must not merge.
    static const uint32_t pairings[] = {0, 0, 1, 1, 2, 2, 3, 4};
    text_add(index, "((lane|%u)", pairings[random_below(random, COUNT_OF(pairings))]);
    text_add(index, "*%uu>>16)%%%u", (uint32_t)random_next(random) | 1, span);
}

static void draw_pattern(Point *point, Settling *settling) {
    static const int widths[] = {1, 2, 4, 8, 8, 8, 16, 16, 16};
    Random random = {settling->seed * MIB + (uint64_t)point->value[RANDOM]};
    // Half are loads and a quarter stores, whose rule has the most to it.
    const uint32_t kind = random_below(&random, 32);
    const Op op = kind < 24 ? (Op)(kind / 16) : (Op)(kind - 24 + OP_ADD);
    point->value[OP] = op;
    point->value[WIDTH] = op <= OP_STORE ? widths[random_below(&random, COUNT_OF(widths))] : 4;
    draw_index(&random, &settling->rewritten[INDEX]);
    uint32_t mask = ~0U;
    for (uint32_t thinnings = op_matrices(op) ? 0 : random_below(&random, 6); thinnings > 2;
         thinnings--)
        mask &= (uint32_t)random_next(&random);
    if (mask + 1 > 1)
        text_add(&settling->rewritten[ACTIVE], "0x%08xu>>lane&1", mask);
    else
        text_add(&settling->rewritten[ACTIVE], "1");
}

static bool settle(Point *point, Settling *settling) {
    const bool drawn = point->value[RANDOM] != 0;
    if (drawn)
        draw_pattern(point, settling);
    if (op_matrices((Op)point->value[OP]))
        point->value[WIDTH] = 16;
    Request request = {(Op)point->value[OP], (int)point->value[WIDTH]};
    if (!request_settle_width(request.width, &settling->error))
        return false;
    return drawn ||
           request_from_index(&request, point->text[INDEX], point->text[ACTIVE], &settling->error);
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    Request *request = &((RequestState *)state)->request;
    *request = (Request){(Op)point->value[OP], (int)point->value[WIDTH]};
    return request_from_index(request, point->text[INDEX], point->text[ACTIVE], why_not) &&
           request_plan(state, device, why_not);
}

static void findings(const Table *rows, Text *lines) {
    enum { MAX_LISTED = 12 };
    for (size_t row = 0; table_rows(rows) <= MAX_LISTED && row < table_rows(rows); row++) {
        const double counted = table_number(rows, row, "wavefronts");
        if (!row_measured(rows, row, ""))
            continue;
        text_add(lines, "%s/%s at %s: %.2f cycles; wavefronts predicted %s",
                 table_text(rows, row, "op"), table_text(rows, row, "width"),
                 table_text(rows, row, "index"), table_number(rows, row, "cycles_per_request"),
                 table_text(rows, row, "wavefronts_predicted"));
        if (!isnan(counted))
            text_add(lines, ", counted %.2f", counted);
        text_add(lines, ".\n");
    }
    request_agreement(rows, lines);
}

const Benchmark pattern_benchmark = {
    .name = "pattern",
    .question = "What does this index expression cost, and does the bank model hold on this GPU?",
    .version = 1,
    .axes = axes,
    .metrics = request_metrics,
    .figures = figures,
    .grids = {WORDS(WELL_KNOWN), WORDS(WELL_KNOWN, "random=1..2000")},
    .state_bytes = sizeof(RequestState),
    .settle = settle,
    .plan = plan,
    .set_up = request_set_up,
    .launch = request_launch,
    .check = request_check,
    .conclude = request_conclude,
    .findings = findings,
};
