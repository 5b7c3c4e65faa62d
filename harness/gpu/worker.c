#include "harness/sweep/worker.h"

#include "harness/base/file.h"
#include "harness/base/number.h"
#include "harness/gpu/counters.h"
#include "harness/gpu/device.h"
#include "harness/gpu/monitor.h"
#include "harness/gpu/placement.h"
#include "harness/gpu/timing.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

// A batch delays its first row by as long as its counting takes.
static const double batch_seconds = 5;
static const double neighbour_check_seconds = 0.5;

// A process is one worker.
static struct {
    const Assignment *assignment;
    int channel;
    Environment environment;
    Profiler *profiler;
    Workspace workspace;
    Batch batch;
    double neighbours_checked_at;
    bool has_neighbours;
} worker;

static void send(const Message *message) {
    if (!write_all(worker.channel, message, sizeof *message))
        _exit(EXIT_FAILED);
}

static _Noreturn void send_last(MessageKind kind, ExitStatus status, const Error *error) {
    send(&(Message){.kind = kind, .status = status, .error = *error});
    _exit(EXIT_DONE);
}

static void open_counters(void) {
    const Assignment *assignment = worker.assignment;
    Error error;
    send(&(Message){.kind = MESSAGE_PROFILING});
    // A call that succeeds may leave the text of a step that it got round, and any text here means
    // that there are no counters.
    if (!counters_open(assignment->device, &worker.profiler, &error)) {
        worker.environment.counter_problem = error;
        return;
    }
    if (assignment->user_metric_count &&
        !profiler_select(worker.profiler, (const char **)assignment->user_metrics,
                         assignment->user_metric_count, &error))
        send_last(MESSAGE_REFUSED, EXIT_USAGE, &error);
}

static void start(void) {
    Environment *environment = &worker.environment;
    const char *pci_bus_id = environment->device.pci_bus_id;
    Error error;
    if (!device_open(worker.assignment->device, &environment->device, &error))
        send_last(MESSAGE_REFUSED, EXIT_NO_GPU, &error);
    workspace_reserve_places(&worker.workspace);
    place_near_gpu(pci_bus_id, environment->placement, sizeof environment->placement);
    (void)monitor_open(pci_bus_id, environment->device.uuid, &environment->monitor_problem);
    snprintf(environment->driver, sizeof environment->driver, "%s", monitor_driver());
    environment->other_processes = monitor_other_processes();
    environment->mig = monitor_mig();
    if (worker.assignment->counters != COUNTERS_OFF)
        open_counters();
    send(&(Message){.kind = MESSAGE_READY, .environment = *environment});
}

static void announce(const Point *point) {
    if (point)
        send(&(Message){.kind = MESSAGE_COUNTING,
                        .point = (size_t)(point - worker.assignment->points)});
    else
        send(&(Message){.kind = MESSAGE_PROFILING});
}

static void report_missing(const char *name) {
    Message message = {.kind = MESSAGE_COUNTER_MISSING};
    error_set(&message.error, "%s", name);
    send(&message);
}

static size_t batch_length(size_t first) {
    const Assignment *assignment = worker.assignment;
    const Point *points = assignment->points;
    size_t end = first;
    double seconds = 0;
    while (end < assignment->count && end - first < MAX_BATCH && seconds < batch_seconds &&
           points[end].benchmark == points[first].benchmark && !assignment->uncountable[end])
        seconds += point_estimate(&points[end++]);
    return end - first;
}

// Counting comes first, so that each row can be written the moment its point is timed.
static void count_batch(size_t first, size_t count) {
    const Assignment *assignment = worker.assignment;
    Error error;
    worker.batch = (Batch){.points = &assignment->points[first],
                           .count = count,
                           .user_metrics = assignment->user_metrics,
                           .user_metric_count = assignment->user_metric_count,
                           .device = &worker.environment.device.limits,
                           .seed = assignment->seed,
                           .workspace = &worker.workspace,
                           .announce = announce,
                           .report_missing = report_missing};
    announce(NULL);
    if (counters_collect(worker.profiler, &worker.batch, &error))
        send(&(Message){.kind = MESSAGE_TIMING});
    else if (worker.batch.point_failed)
        _exit(EXIT_FAILED);
    else
        send_last(MESSAGE_COUNTERS_LOST, EXIT_FAILED, &error);
}

static bool gpu_is_shared(void) {
    if (now_seconds() > worker.neighbours_checked_at + neighbour_check_seconds) {
        worker.has_neighbours = monitor_other_processes() > 0;
        worker.neighbours_checked_at = now_seconds();
    }
    return worker.has_neighbours;
}

static bool run_trial(Trial *trial, const double *counts, bool after_pause) {
    const Runner *runner = trial->point->benchmark->runner;
    Result *result = trial->result;
    if (runner->untimed)
        return runner->launch(trial) && runner->check(trial);
    if (counts)
        memcpy(result->metrics, counts, sizeof result->metrics);
    else if (worker.profiler)
        trial_flag(trial, FLAG_UNCOUNTED);
    if ((after_pause && !warm_up_clock(trial)) ||
        !trial_measure(trial, runner->launch, runner->check, &result->timing))
        return false;
    if (monitor_throttled())
        trial_flag(trial, FLAG_THROTTLED);
    if (gpu_is_shared())
        trial_flag(trial, FLAG_SHARED_GPU);
    return runner->conclude(trial, &result->timing);
}

static void measure_point(const Point *point, const double *counts, bool after_pause) {
    Message message = {.kind = MESSAGE_RESULT};
    Result *result = &message.result;
    Trial trial;
    if (trial_begin(&trial, point, &worker.environment.device.limits, worker.assignment->seed,
                    &worker.workspace, result))
        (void)run_trial(&trial, counts, after_pause);
    trial_end(&trial);
    if (result->status != STATUS_OK) {
        // A point that failed has no figures, whatever was measured before it did.
        const Error reason = result->reason;
        result_reset(result, result->status);
        result->reason = reason;
    }
    // Only a new process recovers from a GPU fault.
    message.last = result->status == STATUS_FAULT || trial.spoils_context;
    send(&message);
    if (message.last)
        _exit(EXIT_DONE);
}

// Lets the runner look ahead over the stretch of its points that begins at `first`.
static void prepare_benchmark(size_t first) {
    const Assignment *assignment = worker.assignment;
    const Point *points = assignment->points;
    const Benchmark *benchmark = points[first].benchmark;
    if (!benchmark->runner->prepare ||
        (first > assignment->next && points[first - 1].benchmark == benchmark))
        return;
    size_t end = first;
    while (end < assignment->count && points[end].benchmark == benchmark)
        end++;
    benchmark->runner->prepare(&points[first], end - first, &worker.environment.device.limits);
}

void worker_main(const Assignment *assignment, int channel) {
    worker.assignment = assignment;
    worker.channel = channel;
    worker.workspace.repeat = assignment->repeat;
    start();
    for (size_t next = assignment->next; next < assignment->count;) {
        prepare_benchmark(next);
        const bool countable =
            worker.profiler && !assignment->points[next].benchmark->runner->untimed;
        const size_t counted = countable ? batch_length(next) : 0;
        if (counted)
            count_batch(next, counted);
        else
            measure_point(&assignment->points[next], NULL, next == assignment->next);
        for (size_t i = 0; i < counted; i++)
            measure_point(&assignment->points[next + i], worker.batch.metrics[i], i == 0);
        next += counted ? counted : 1;
    }
    _exit(EXIT_DONE);
}
