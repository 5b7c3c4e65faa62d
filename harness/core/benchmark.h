// A benchmark is one const descriptor. Help, parsing, columns and plots all come from its tables.
#pragma once

#include "harness/base/text.h"
#include "harness/core/limits.h"

enum { MAX_AXES = 6, MAX_METRICS = 16, MAX_USER_METRICS = 32 };

typedef enum { PRESET_QUICK, PRESET_FULL, PRESETS } Preset;
extern const char *const preset_names[];

typedef enum { AXIS_NUMBER, AXIS_CHOICE, AXIS_TEXT } AxisKind;

typedef struct {
    const char *name, *help;
    AxisKind kind;
    int64_t min, max;           // of a number
    const char *const *choices; // NULL-ended; for a text axis, the words with a meaning
    const char *quick, *full;   // values as on the command line; NULL for full means "as quick"
} Axis;

typedef enum { BETTER_NEITHER, BETTER_LOWER, BETTER_HIGHER } Better;

// What a timed metric is measured against. It gets a _margin column, and `compare` judges it.
typedef enum {
    BASIS_NONE,
    BASIS_GPU,      // a rate of the whole GPU
    BASIS_SM_CLOCK, // a throughput for each SM and clock
    BASIS_CLOCK,    // a latency in cycles
    BASIS_TIME,     // a latency in seconds
} Basis;

typedef struct {
    const char *name, *unit, *help;
    Better better;
    // A CUPTI metric. The harness fills the column with its count for each Trial.counted_units.
    const char *counter;
    const char *const *words; // if set, the value is a place in this list and is stored as text
    Basis basis;
} Metric;

typedef enum { FIGURE_LINES, FIGURE_BARS, FIGURE_HEAT_MAP, FIGURE_SCATTER } FigureKind;

typedef struct {
    const char *name, *title;
    FigureKind kind;
    const char *where;  // the rows it shows, as "op=load width=4,8"
    const char *x, *y;  // an axis (for a scatter, a metric) and a metric
    const char *series; // an axis with a line, or a heat map's row, for each value
    const char *panels; // an axis with a panel for each value
    const char *model;  // a metric that predicts y, drawn behind it
    bool log_x, log_y;
    // For a figure that only --published draws: the rows of published.csv to put beside the runs,
    // and the one row of each GPU that they are divided by.
    const char *published, *published_unit;
} Figure;

// One number for the top of a report: the median of a metric over some rows.
typedef struct {
    const char *title, *metric, *where;
    const char *published; // the rows of published.csv that measure the same, if any
} Headline;

typedef struct Benchmark Benchmark;
typedef struct Table Table;
typedef struct Timing Timing;
typedef struct Trial Trial;

typedef struct {
    const Benchmark *benchmark;
    int64_t value[MAX_AXES];    // a number, or the place of a choice
    const char *text[MAX_AXES]; // of a text axis; it belongs to the sweep
} Point;

// Handed to Benchmark.settle.
typedef struct {
    uint64_t seed;
    Text rewritten[MAX_AXES]; // where not empty, replaces a text axis
    Error error;
} Settling;

struct Benchmark {
    const char *name, *question;
    int version; // goes up when its figures stop being comparable with earlier ones
    // Each table ends with a row that has no name. The last axis varies fastest.
    const Axis *axes;
    const Metric *metrics;
    const Figure *figures;
    const Headline *headlines; // optional
    // Optional, NULL-ended: a preset as several lines of AXIS=VALUES, where one product won't do.
    const char *const *grids[PRESETS];
    size_t state_bytes;   // of Trial.state
    bool only_when_named; // it is in no preset
    bool untimed;         // launch and check are called once, with nothing around them

    // Optional. Refuses input that no GPU could run, and gives the axes that this point does not
    // use the values they really have. Points that end up equal are measured once.
    bool (*settle)(Point *point, Settling *settling);
    // Optional. Rough seconds for the point, where that is more than a few milliseconds.
    double (*estimate)(const Point *point);
    // Pure. Fills Trial.state, or says why this device must skip the point.
    bool (*plan)(const Point *point, const DeviceLimits *device, void *state, Error *why_not);
    bool (*set_up)(Trial *trial);
    // Only queues work. Every launch must leave the same output.
    bool (*launch)(Trial *trial);
    bool (*check)(Trial *trial);
    // Turns the timing into metrics, and takes any further measurement.
    bool (*conclude)(Trial *trial, const Timing *timing);
    // Adds one line for each thing that the rows show.
    void (*findings)(const Table *rows, Text *lines);
    // Optional. Makes a table of winners, which is shown after the findings.
    void (*ranking)(const Table *rows, Table *ranking);
};

// NULL-ended.
typedef const Benchmark *const *Catalog;

int axis_count(const Benchmark *benchmark);
int metric_count(const Benchmark *benchmark);
const Axis *find_axis(const Benchmark *benchmark, const char *name);
const Metric *find_metric(const Benchmark *benchmark, const char *name);
const char *axis_preset(const Axis *axis, Preset preset);
bool find_benchmark(Catalog catalog, const char *name, const Benchmark **benchmark, Error *error);

// One axis value as it is stored.
void point_add_value(Text *text, const Point *point, int axis);
// "banks op=load width=4 stride=1": also a line of a sweep file.
void point_describe(Text *text, const Point *point);
double point_estimate(const Point *point);
