// Items add a count and several floating-point fields to their groups' totals; one in eight is
// filtered out. Timed from clearing the totals to the last merge.
#include "bench/scatter/spec.h"

#include "bench/support/distribution.h"
#include "harness/results/usual_metrics.h"

#include <string.h>

// A plain read adds nothing, so it cannot win.
#define ADDING "global,shared,warp,warp_shared,auto"
#define USUAL_INPUT " weights=even bytes=0 counts=yes"

const char *const weight_kind_names[] = {
    [WEIGHTS_EVEN] = "even",         [WEIGHTS_SIGNED] = "signed",     [WEIGHTS_WIDE] = "wide",
    [WEIGHTS_DRIFTING] = "drifting", [WEIGHTS_OUTLIERS] = "outliers", NULL,
};

static const Axis axes[] = {
    [TYPE] = {.name = "type",
              .title = "Type",
              .help = "the type of the fields",
              .kind = AXIS_CHOICE,
              .choices = CHOICES([FIELD_F32] = "f32", [FIELD_F64] = "f64"),
              .quick = "f64"},
    [FIELDS] = {.name = "fields",
                .title = "Fields per item",
                .help = "values that each item adds, beside its count",
                .kind = AXIS_NUMBER,
                .min = 1,
                .max = SCATTER_MAX_FIELDS,
                .quick = "6"},
    [GROUPS] =
        {.name = "groups",
         .title = "Groups",
         .help = "the number of groups, each with its own totals; by default, all that a file has",
         .kind = AXIS_NUMBER,
         .min = 1,
         .max = MAX_GROUPS,
         .quick = "16,1Ki,16Ki",
         .full = "16..16Ki*4"},
    [DATA] = {.name = "data",
              .title = "Distribution",
              .help = "how items fall into groups, or the path of a .npy or raw file of groups",
              .kind = AXIS_TEXT,
              .choices = distribution_names,
              .quick = "uniform",
              .full = "uniform,zipf,sorted"},
    [WEIGHTS] = {.name = "weights",
                 .title = "Values",
                 .help = "the kind of values, or the path of a .npy or raw file of them",
                 .kind = AXIS_TEXT,
                 .choices = weight_kind_names,
                 .quick = "even"},
    [BYTES] = {.name = "bytes",
               .title = "Input size",
               .unit = "bytes",
               .help = "bytes of input; 0 means about 4 million items, and a file brings its own",
               .kind = AXIS_NUMBER,
               .min = 0,
               .max = MAX_SCATTER_BYTES,
               .quick = "0"},
    [COUNTS] = {.name = "counts",
                .title = "Counts",
                .help = "whether auto counts the items too, as the other strategies always do",
                .kind = AXIS_CHOICE,
                .choices = CHOICES([COUNTS_YES] = "yes", [COUNTS_NO] = "no"),
                .quick = "yes"},
    [ITEMS_PER_THREAD] = {.name = "items",
                          .title = "Items per thread",
                          .help =
                              "items per thread; more of them pay for a block's clear and merge",
                          .kind = AXIS_NUMBER,
                          .min = 1,
                          .max = 256,
                          .quick = "16"},
    [STRATEGY] =
        {.name = "strategy",
         .title = "Strategy",
         .help = "global or shared atomics, alone or after a reduction in the warp; the "
                 "library's exact sums; or a plain read",
         .kind = AXIS_CHOICE,
         .choices = CHOICES([SCATTER_GLOBAL] = "global", [SCATTER_SHARED] = "shared",
                            [SCATTER_WARP] = "warp", [SCATTER_WARP_SHARED] = "warp_shared",
                            [SCATTER_AUTO] = "auto", [SCATTER_READ] = "read"),
         .labels = CHOICES([SCATTER_GLOBAL] = "global atomics", [SCATTER_SHARED] = "shared atomics",
                           [SCATTER_WARP] = "warp, then global",
                           [SCATTER_WARP_SHARED] = "warp, then shared", [SCATTER_AUTO] = "auto",
                           [SCATTER_READ] = "plain read"),
         .quick = ADDING ",read"},
    {0},
};

static const Metric metrics[] = {
    [RATE] = TIMED_METRIC("items_per_ns", "Throughput", "items/ns",
                          "items per nanosecond, filtered ones included", BETTER_HIGHER, BASIS_GPU),
    [SHARED_BYTES] = {.name = "shared_bytes",
                      .title = "Shared memory per block",
                      .unit = "bytes",
                      .help = "bytes of shared memory per block; over 49,152 it needs opt-in"},
    [RELATIVE_ERROR] = {.name = "relative_error",
                        .title = "Relative error",
                        .unit = "",
                        .help = "the largest relative error against the exact sum",
                        .tolerance = ANY_CHANGE},
    [INSTRUCTIONS] = INSTRUCTIONS_METRIC("32 items"),
    [GB_PER_S] = {.name = "gb_per_s",
                  .title = "Input read",
                  .unit = "GB/s",
                  .help = "bytes of groups and values divided by the whole time",
                  .better = BETTER_HIGHER,
                  .tolerance = ANY_CHANGE},
    {0},
};

static const Figure figures[] = {
    {.name = "groups",
     .title = "Scattering a count and six doubles",
     .kind = FIGURE_LINES,
     .where = "type=f64 fields=6 items=16" USUAL_INPUT,
     .x = "groups",
     .y = "items_per_ns",
     .series = "strategy",
     .panels = "data",
     .log_x = true,
     .log_y = true,
     .references = "strategy=read"},
    {.name = "floats",
     .title = "Scattering a count and one float",
     .kind = FIGURE_LINES,
     .where = "type=f32 fields=1 items=16" USUAL_INPUT,
     .x = "groups",
     .y = "items_per_ns",
     .series = "strategy",
     .panels = "data",
     .log_x = true,
     .log_y = true,
     .references = "strategy=read"},
    {.name = "items",
     .title = "1,024 groups of six doubles, by items per thread",
     .kind = FIGURE_LINES,
     .where = "type=f64 fields=6 groups=1024" USUAL_INPUT,
     .x = "items",
     .y = "items_per_ns",
     .series = "strategy",
     .panels = "data",
     .log_x = true,
     .log_y = true,
     .references = "strategy=read"},
    {0},
};

static double estimate(const Point *point) {
    // Most of it is the host's exact sums, which all strategies share.
    const double items = point->value[BYTES]
                             ? (double)point->value[BYTES] / (double)scatter_item_bytes(point)
                             : USUAL_ITEMS;
    return items * 1.2e-9 * (double)(2 + point->value[FIELDS]);
}

// A smaller gain changes sides from one card to the next.
static const double clear_gain = 1.05;

static void describe_winner(const Sheet *sheet, const char *where, const char *what, Text *lines) {
    const Span all = metric_span(sheet, "items_per_ns", "%s strategy=" ADDING USUAL_INPUT, where);
    const Span global = metric_span(sheet, "items_per_ns", "%s strategy=global" USUAL_INPUT, where);
    if (all.count < 2 || !global.count)
        return;
    if (all.most < clear_gain * global.most)
        text_add(lines, "%s: nothing clearly beats plain global atomics, at %.1f items/ns.\n", what,
                 global.most);
    else
        text_add(lines, "%s: %s wins with %.1f items/ns, %.1f times plain global atomics.\n", what,
                 sheet_text(sheet, all.most_row, "strategy"), all.most, all.most / global.most);
}

static bool has_same_items(const Sheet *sheet, size_t row, size_t other) {
    for (int axis = 0; axis < COUNTS; axis++)
        if (strcmp(sheet_text(sheet, row, axes[axis].name),
                   sheet_text(sheet, other, axes[axis].name)) != 0)
            return false;
    return true;
}

static void describe_exact_sums(const Sheet *sheet, Text *lines) {
    double least = INFINITY;
    double most = 0;
    for (size_t row = 0; row < table_rows(&sheet->rows); row++) {
        if (!row_measured(sheet, row, "strategy=auto"))
            continue;
        for (size_t read = 0; read < table_rows(&sheet->rows); read++) {
            if (!has_same_items(sheet, row, read) || !row_measured(sheet, read, "strategy=read"))
                continue;
            const double percent = 100 * sheet_number(sheet, row, "items_per_ns") /
                                   sheet_number(sheet, read, "items_per_ns");
            least = fmin(least, percent);
            most = fmax(most, percent);
        }
    }
    if (least > most)
        return;
    text_add(lines, "Exact sums, by auto, reach %.0f%%", least);
    if (round(most) > round(least))
        text_add(lines, " to %.0f%%", most);
    text_add(lines, " of the speed of a plain read.\n");
}

static void findings(const Sheet *sheet, Text *lines) {
    describe_winner(sheet, "type=f64 fields=6 groups=16 data=uniform items=16",
                    "16 groups of six doubles", lines);
    describe_winner(sheet, "type=f64 fields=6 groups=1024 data=uniform items=16", "1,024 groups",
                    lines);
    describe_winner(sheet, "type=f64 fields=6 groups=1024 data=uniform items=1",
                    "1,024 groups, one item per thread", lines);
    describe_winner(sheet, "type=f64 fields=6 groups=1024 data=sorted items=16",
                    "1,024 groups, sorted", lines);
    describe_winner(sheet, "type=f64 fields=6 groups=16384 data=uniform items=16", "16,384 groups",
                    lines);
    describe_winner(sheet, "type=f32 fields=1 groups=16384 data=uniform items=1",
                    "16,384 groups of one float, one item per thread", lines);
    describe_exact_sums(sheet, lines);
}

static void answer(const Sheet *sheet, Text *sentence) {
    static const char *const groups[] = {"16", "1024", "16384"};
    const char *where = "type=f64 fields=6 data=uniform items=16" USUAL_INPUT;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const Span all =
            metric_span(sheet, "items_per_ns", "%s groups=%s strategy=" ADDING, where, groups[i]);
        const double global =
            metric_span(sheet, "items_per_ns", "%s groups=%s strategy=global", where, groups[i])
                .median;
        if (all.count < 2 || !(global > 0))
            continue;
        text_add(sentence, "%s %s groups, ",
                 sentence->length ? "; with" : "For items of six doubles in", groups[i]);
        if (all.most < clear_gain * global)
            text_add(sentence, "nothing clearly beats global atomics");
        else
            text_add(sentence, "“%s” is fastest, at %.1f times global atomics",
                     row_label(sheet, all.most_row, "strategy"), all.most / global);
    }
    text_add(sentence, "%s", sentence->length ? "." : "");
}

const Benchmark scatter_spec = {
    .name = "scatter",
    .question =
        "Adding items to their groups' totals: global atomics, shared bins or a warp reduction?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .grids = {[PRESET_FULL] =
                  STRINGS("type=f64 fields=6", "groups=1Ki items=1..64*2",
                          "type=f32 fields=1 items=1,16", "type=f32 fields=3 data=uniform")},
    .normalize = scatter_normalize,
    .estimate = estimate,
    .findings = findings,
    .answer = answer,
};
