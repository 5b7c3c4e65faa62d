// Shared memory is given to each block, so it decides how many blocks an SM can hold, and through
// the carve-out how much L1 is left.
#include "kernels/occupancy.h"
#include "bench/benchmarks.h"

enum { TEST, CARVEOUT, BYTES };
enum { RESIDENT, STREAMS, LIMIT };
enum { OBSERVED, PREDICTED, RATE, L1_BYTES, OVERLAP, LARGEST, LARGEST_OPT_IN };

static const Axis axes[] = {
    [TEST] = {"test", "one large grid; four kernels on four streams; or the largest launch",
              AXIS_CHOICE, .choices = WORDS("resident", "streams", "limit"), .quick = "resident"},
    [CARVEOUT] = {"carveout", "percent of the SM's memory asked for as shared; only a hint",
                  AXIS_CHOICE, .choices = WORDS("default", "0", "25", "50", "75", "100"),
                  .quick = "default"},
    [BYTES] = {"bytes", "dynamic shared memory a block", AXIS_NUMBER, 0, MIB,
               .quick = "0..128Ki+16Ki", .full = "0..64Ki+2Ki,68Ki..128Ki+4Ki,144Ki..224Ki+16Ki"},
    {0},
};

static const Metric metrics[] = {
    [OBSERVED] = {"blocks_observed", "blocks/SM", "the most that were seen on one SM at once"},
    [PREDICTED] = {"blocks_predicted", "blocks/SM", "the occupancy API's answer, for 128 threads"},
    [RATE] = {"loads_per_ns", "loads/ns", "dependent warp loads from L2, over the whole GPU",
              BETTER_HIGHER, .basis = BASIS_GPU},
    [L1_BYTES] = {"l1_bytes", "bytes", "the largest set that one thread revisits from L1"},
    [OVERLAP] = {"overlap", "kernels",
                 "four times one kernel's time, over the time of four on four streams",
                 BETTER_NEITHER},
    [LARGEST] = {"largest_bytes", "bytes", "the largest launch accepted without opt-in"},
    [LARGEST_OPT_IN] = {"largest_opt_in_bytes", "bytes", "and with it"},
    {0},
};

static const Figure figures[] = {
    {"steps", "Resident blocks by shared memory a block", FIGURE_LINES,
     "test=resident carveout=default", "bytes", "blocks_observed", .model = "blocks_predicted"},
    {"speed", "A latency-bound kernel by shared memory a block", FIGURE_LINES,
     "test=resident carveout=default", "bytes", "loads_per_ns"},
    {"l1", "L1 left by carve-out, with 8 KiB a block", FIGURE_BARS, "test=resident bytes=8192",
     "carveout", "l1_bytes"},
    {"streams", "Overlap of four kernels on four streams", FIGURE_LINES,
     "test=streams carveout=default", "bytes", "overlap"},
    {0},
};

// 96 blocks an SM divide evenly into most numbers of resident blocks.
enum { BLOCKS_AN_SM = 96, HOPS = 64, STREAM_HOPS = 1024 };

static bool settle(Point *point, Settling *settling) {
    (void)settling;
    if (point->value[TEST] == LIMIT)
        point->value[CARVEOUT] = point->value[BYTES] = 0;
    return true;
}

static double estimate(const Point *point) {
    return point->value[TEST] == RESIDENT ? 0.04 : 0.01;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    const bool streams = point->value[TEST] == STREAMS;
    const int carveout = (int)point->value[CARVEOUT];
    *(OccupancyJob *)state =
        (OccupancyJob){.shared_bytes = (int)point->value[BYTES],
                       .carveout = carveout ? 25 * (carveout - 1) : cudaSharedmemCarveoutDefault,
                       .blocks = device->sms * (streams ? OCCUPANCY_STREAMS : BLOCKS_AN_SM),
                       .hops = streams ? STREAM_HOPS : HOPS};
    return fits_block(device, point->value[BYTES], why_not);
}

static bool set_up(Trial *trial) {
    static const Census empty;
    OccupancyJob *job = trial->state;
    job->hops = trial_repeats(trial, job->hops);
    uint32_t *table = allocate(OCCUPANCY_TABLE_WORDS, sizeof *table);
    for (uint32_t i = 0; i < OCCUPANCY_TABLE_WORDS; i++)
        table[i] = (i + WARP) % OCCUPANCY_TABLE_WORDS;
    job->table = trial_upload(trial, table, OCCUPANCY_TABLE_WORDS * sizeof *table);
    free(table);
    job->census = trial_upload(trial, &empty, sizeof empty);
    job->out = trial_output(trial, (size_t)job->blocks * OCCUPANCY_THREADS * sizeof *job->out);
    return job->out != NULL;
}

static bool launch(Trial *trial) {
    const OccupancyJob *job = trial->state;
    return trial_cuda(trial, trial->point->value[TEST] == STREAMS
                                 ? occupancy_streams_launch(job, OCCUPANCY_STREAMS)
                                 : occupancy_launch(job));
}

static bool check(Trial *trial) {
    const OccupancyJob *job = trial->state;
    const uint32_t threads = (uint32_t)job->blocks * OCCUPANCY_THREADS;
    uint32_t *expected = allocate(threads, sizeof *expected);
    for (uint32_t thread = 0; thread < threads; thread++)
        expected[thread] = (thread + WARP * (uint32_t)job->hops) % OCCUPANCY_TABLE_WORDS;
    const bool ok = trial_expect(trial, job->out, expected, threads, 1);
    free(expected);
    return ok;
}

// The probe ends where it began.
static bool check_probe(Trial *trial) {
    return trial_expect(trial, ((OccupancyJob *)trial->state)->out, &(uint32_t){0}, 1, 1);
}

static bool find_limits(Trial *trial) {
    int plain = 0;
    int opted_in = 0;
    const bool ok = trial_cuda(trial, occupancy_largest_launch(false, &plain)) &&
                    trial_cuda(trial, occupancy_largest_launch(true, &opted_in));
    trial->result->metrics[LARGEST] = plain;
    trial->result->metrics[LARGEST_OPT_IN] = opted_in;
    return ok;
}

static bool launch_alone(Trial *trial) {
    return trial_cuda(trial, occupancy_streams_launch(trial->state, 1));
}

static bool find_overlap(Trial *trial, const Timing *together) {
    Timing alone;
    ((OccupancyJob *)trial->state)->blocks /= OCCUPANCY_STREAMS;
    if (!trial_measure(trial, launch_alone, check, &alone))
        return false;
    trial->result->metrics[OVERLAP] =
        OCCUPANCY_STREAMS * alone.microseconds.median / together->microseconds.median;
    return true;
}

static bool conclude(Trial *trial, const Timing *timing) {
    OccupancyJob *job = trial->state;
    double *values = trial->result->metrics;
    if (trial->point->value[TEST] == LIMIT)
        return find_limits(trial);
    int predicted = 0;
    const Census *census = trial_fetch(trial, job->census, sizeof *census);
    if (!census || !trial_cuda(trial, occupancy_predict(job, &predicted)))
        return false;
    values[OBSERVED] = census->most_resident;
    values[PREDICTED] = predicted;
    trial_report(trial, RATE,
                 (double)job->blocks * OCCUPANCY_THREADS / WARP * job->hops /
                     timing->microseconds.median / 1e3,
                 timing->microseconds);
    if (trial->point->value[TEST] == STREAMS)
        return find_overlap(trial, timing);
    if (values[OBSERVED] != values[PREDICTED])
        trial_flag(trial, FLAG_DISAGREES);
    job->probes_l1 = true;
    if (!trial_verify(trial, launch, check_probe) ||
        !(census = trial_fetch(trial, job->census, sizeof *census)))
        return false;
    values[L1_BYTES] = census->l1_bytes;
    return true;
}

static void findings(const Table *rows, Text *lines) {
    const Span speed = metric_span(rows, "loads_per_ns", "test=resident carveout=default");
    const Span l1 = metric_span(rows, "l1_bytes", "test=resident");
    const Span limit = metric_span(rows, "largest_bytes", "test=limit");
    const Span small = metric_span(rows, "overlap", "test=streams bytes=12288");
    const Span overlap = metric_span(rows, "overlap", "test=streams");
    if (speed.count > 1)
        text_add(lines,
                 "The size is for each block: at %sB a block, %s resident, a latency-bound kernel "
                 "is %.1f times slower than with %s.\n",
                 format_size((int64_t)table_number(rows, speed.least_row, "bytes")).text,
                 table_text(rows, speed.least_row, "blocks_observed"), speed.most / speed.least,
                 table_text(rows, speed.most_row, "blocks_observed"));
    if (l1.count)
        text_add(lines, "From %.0f to %.0f KiB of L1 are left.\n", l1.least / KIB, l1.most / KIB);
    if (limit.count)
        text_add(lines, "The largest launch has %.0f bytes, or %s with opt-in.\n", limit.most,
                 table_text(rows, limit.most_row, "largest_opt_in_bytes"));
    if (small.count)
        text_add(lines,
                 "Four kernels of 12 KiB on four streams overlap %.1f-fold; the least overlap is "
                 "%.1f, at %sB.\n",
                 small.most, overlap.least,
                 format_size((int64_t)table_number(rows, overlap.least_row, "bytes")).text);
}

const Benchmark occupancy_benchmark = {
    .name = "occupancy",
    .question = "Is the launch's shared size per block, and what does it cost?",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .grids = {WORDS("test=resident", "carveout=default,0,50,100 bytes=8Ki",
                    "test=streams bytes=12Ki,96Ki", "test=limit"),
              WORDS("test=resident", "carveout=0,25,50,75,100 bytes=0,8Ki,32Ki",
                    "test=streams bytes=12Ki,24Ki..128Ki+8Ki", "test=limit")},
    .state_bytes = sizeof(OccupancyJob),
    .settle = settle,
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .conclude = conclude,
    .findings = findings,
};
