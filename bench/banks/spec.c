// Lane l touches element l * stride. For words, gcd(stride, 32) lanes then meet in each bank.
#include "bench/banks/spec.h"

static const Axis axes[] = {
    [OP] =
        {.name = "op",
         .title = "Operation",
         .help = "the operation; add is an atomic add of a run-time value, inc of the constant 1",
         .kind = AXIS_CHOICE,
         .choices =
             CHOICES([OP_LOAD] = "load", [OP_STORE] = "store", [OP_ADD] = "add", [OP_INC] = "inc"),
         .labels = CHOICES([OP_LOAD] = "load", [OP_STORE] = "store", [OP_ADD] = "atomic add",
                           [OP_INC] = "atomic increment"),
         .quick = "load,store,add,inc"},
    [WIDTH] = {.name = "width",
               .title = "Access width",
               .unit = "bytes",
               .help = "bytes per lane: 1, 2, 4, 8 or 16",
               .kind = AXIS_NUMBER,
               .min = 1,
               .max = 16,
               .quick = "4",
               .full = "1..16*2"},
    [STRIDE] = {.name = "stride",
                .title = "Stride",
                .unit = "elements",
                .help = "elements between neighbouring lanes",
                .kind = AXIS_NUMBER,
                .min = 0,
                .max = 1024,
                .quick = "0..33",
                .full = "0..64"},
    {0},
};

static const Figure figures[] = {
    {.name = "stride",
     .title = "Cost of a 4-byte load, with the pipe full",
     .kind = FIGURE_LINES,
     .where = "op=load width=4",
     .x = "stride",
     .y = "cycles_per_request",
     .model = "cycles_predicted"},
    {.name = "latency",
     .title = "Latency of 4-byte operations",
     .kind = FIGURE_LINES,
     .where = "width=4",
     .x = "stride",
     .y = "latency_cycles",
     .panels = "op"},
    {.name = "widths",
     .title = "Bank conflicts by stride and access width",
     .kind = FIGURE_HEAT_MAP,
     .where = "op=load,store",
     .x = "stride",
     .y = "cycles_per_request",
     .series = "width",
     .panels = "op",
     .log_y = true,
     .relative_to = "stride=1",
     .y_title = "Slowdown against consecutive elements"},
    {0},
};

static const Headline headlines[] = {
    {.title = "Load latency",
     .metric = "latency_cycles",
     .where = "op=load width=4 stride=1",
     .published = "quantity=latency"},
    {.title = "Throughput of 4-byte loads",
     .metric = "bytes_per_clock_sm",
     .where = "op=load width=4 stride=1",
     .published = "quantity=bandwidth width=4"},
    {.title = "Throughput with a 32-way conflict, time per load",
     .metric = "cycles_per_request",
     .where = "op=load width=4 stride=32"},
    {.title = "Latency of a load with a 32-way conflict",
     .metric = "latency_cycles",
     .where = "op=load width=4 stride=32",
     .published = "quantity=pattern_latency width=4 index=32*lane"},
    {.title = "Whole-GPU throughput of 4-byte loads",
     .metric = "gb_per_s",
     .where = "op=load width=4 stride=1",
     .published = "quantity=gpu_bandwidth width=4"},
    {.title = "Whole-GPU throughput of 16-byte loads",
     .metric = "gb_per_s",
     .where = "op=load width=16 stride=1",
     .published = "quantity=gpu_bandwidth width=16"},
    {0},
};

static bool normalize(Point *point, Normalization *context) {
    return request_check_width(point->value[WIDTH], &context->error);
}

static void findings(const Sheet *sheet, Text *lines) {
    const Span cycles = metric_span(sheet, "cycles_per_request", "op=load width=4");
    const Span peak = metric_span(sheet, "bytes_per_clock_sm", "op=load stride=1");
    const Span latency = metric_span(sheet, "latency_cycles", "op=load width=4 stride=1");
    const Span add = metric_span(sheet, "cycles_per_request", "op=add stride=0");
    const Span inc = metric_span(sheet, "cycles_per_request", "op=inc stride=0");
    if (cycles.count > 1)
        text_add(lines,
                 "With the pipe full, a warp's 4-byte load costs from %.2f cycles to %.2f (stride "
                 "%s).\n",
                 cycles.least, cycles.most, sheet_text(sheet, cycles.most_row, "stride"));
    if (peak.count)
        text_add(lines, "Consecutive loads peak at %.1f bytes per clock per SM.\n", peak.most);
    if (latency.count)
        text_add(lines, "A load without conflicts has a latency of %.1f cycles.\n", latency.least);
    if (add.count && inc.count)
        text_add(lines,
                 "On one address, a warp's atomic add costs %.1f cycles, and %.1f if it adds "
                 "the constant 1.\n",
                 add.least, inc.least);
    request_agreement(sheet, lines);
}

const Benchmark banks_spec = {
    .name = "banks",
    .question = "What does a strided access cost, by operation and width?",
    .version = 1,
    .axes = axes,
    .metrics = request_metrics,
    .figures = figures,
    .headlines = headlines,
    .grids = {[PRESET_QUICK] = STRINGS("op=load,store width=1..16*2", "op=add,inc width=4"),
              [PRESET_FULL] = STRINGS("op=load,store width=1..16*2", "op=add,inc width=4")},
    .normalize = normalize,
    .findings = findings,
};
