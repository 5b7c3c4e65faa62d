// Lane l touches element l * stride. For words, gcd(stride, 32) lanes then meet in each bank.
#include "bench/support/request.h"

enum { OP, WIDTH, STRIDE };

static const Axis axes[] = {
    [OP] = {"op", "add is an atomic add of a run-time value, inc of the constant 1", AXIS_CHOICE,
            .choices = WORDS("load", "store", "add", "inc"), .quick = "load,store,add,inc"},
    [WIDTH] = {"width", "bytes a lane: 1, 2, 4, 8 or 16", AXIS_NUMBER, 1, 16, .quick = "4",
               .full = "1..16*2"},
    [STRIDE] = {"stride", "elements between neighbouring lanes", AXIS_NUMBER, 0, 1024,
                .quick = "0..33", .full = "0..64"},
    {0},
};

static const Figure figures[] = {
    {"stride", "Cost of a 4-byte load by stride", FIGURE_LINES, "op=load width=4", "stride",
     "cycles_per_request", .model = "cycles_predicted"},
    {"latency", "Latency of 4-byte operations by stride", FIGURE_LINES, "width=4", "stride",
     "latency_cycles", .panels = "op"},
    {"widths", "Cycles a request by stride and width", FIGURE_HEAT_MAP, "op=load,store", "stride",
     "cycles_per_request", .series = "width", .panels = "op", .log_y = true},
    {0},
};

static const Headline headlines[] = {
    {"Load latency", "latency_cycles", "op=load width=4 stride=1", "quantity=latency"},
    {"Bandwidth of 4-byte loads", "bytes_per_clock_sm", "op=load width=4 stride=1",
     "quantity=bandwidth width=4"},
    {"A load with a 32-way conflict", "cycles_per_request", "op=load width=4 stride=32"},
    {0},
};

static bool settle(Point *point, Settling *settling) {
    return request_settle_width(point->value[WIDTH], &settling->error);
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    Request *request = &((RequestState *)state)->request;
    request->op = (Op)point->value[OP];
    request->width = (int)point->value[WIDTH];
    for (int lane = 0; lane < LANES; lane++)
        request->offsets[lane] = lane * (int)point->value[STRIDE] * request->width;
    return request_plan(state, device, why_not);
}

static void findings(const Table *rows, Text *lines) {
    const Span cycles = metric_span(rows, "cycles_per_request", "op=load width=4");
    const Span peak = metric_span(rows, "bytes_per_clock_sm", "op=load stride=1");
    const Span latency = metric_span(rows, "latency_cycles", "op=load width=4 stride=1");
    const Span add = metric_span(rows, "cycles_per_request", "op=add stride=0");
    const Span inc = metric_span(rows, "cycles_per_request", "op=inc stride=0");
    if (cycles.count > 1)
        text_add(lines, "A warp's 4-byte load costs from %.2f cycles to %.2f (stride %s).\n",
                 cycles.least, cycles.most, table_text(rows, cycles.most_row, "stride"));
    if (peak.count)
        text_add(lines, "Consecutive loads peak at %.1f bytes a clock an SM.\n", peak.most);
    if (latency.count)
        text_add(lines, "A load without conflicts returns after %.1f cycles.\n", latency.least);
    if (add.count && inc.count)
        text_add(lines,
                 "On one address, a warp's atomic add costs %.1f cycles, and %.1f if it adds "
                 "the constant 1.\n",
                 add.least, inc.least);
    request_agreement(rows, lines);
}

const Benchmark banks_benchmark = {
    .name = "banks",
    .question = "What does a strided access cost, by operation and width?",
    .version = 1,
    .axes = axes,
    .metrics = request_metrics,
    .figures = figures,
    .headlines = headlines,
    .grids = {WORDS("op=load,store width=1..16*2", "op=add,inc width=4"),
              WORDS("op=load,store width=1..16*2", "op=add,inc width=4")},
    .state_bytes = sizeof(RequestState),
    .settle = settle,
    .plan = plan,
    .set_up = request_set_up,
    .launch = request_launch,
    .check = request_check,
    .conclude = request_conclude,
    .findings = findings,
};
