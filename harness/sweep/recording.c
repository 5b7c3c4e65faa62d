#include "harness/sweep/recording.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/results/columns.h"
#include "harness/sweep/progress.h"
#include "harness/sweep/provenance.h"
#include "harness/sweep/repeats.h"
#include "harness/sweep/resume.h"
#include "harness/sweep/supervisor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const Sweep *sweep;
    const RunSettings *settings;
    RunOutcome *outcome;
    Assignment assignment;
    Writer writer;
    Table info, columns;
    DeviceLimits device;
    Progress progress;
    double charged_until; // time up to here is in run.csv's totals
    bool resumed;
} Recording;

static void describe_benchmark(Recording *recording, const Benchmark *benchmark) {
    const RunSettings *settings = recording->settings;
    AUTO_FREE char *version = format_string("version.%s", benchmark->name);
    AUTO_FREE char *question = format_string("question.%s", benchmark->name);
    if (!*info_value(&recording->info, version)) {
        info_set(&recording->info, version, "%d", benchmark->version);
        info_set(&recording->info, question, "%s", benchmark->question);
        columns_add(&recording->columns, benchmark, settings->user_metrics,
                    settings->user_metric_count);
    }
}

static void describe_sweep(Recording *recording, const Sweep *sweep) {
    const RunSettings *settings = recording->settings;
    Table *info = &recording->info;
    char started[32] = "";
    struct tm calendar;
    if (gmtime_r(&(time_t){time(NULL)}, &calendar))
        strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", &calendar);
    uint64_t hash = hash_string(sweep_hash(sweep), settings->raw ? "raw" : "");
    for (size_t i = 0; i < settings->user_metric_count; i++)
        hash = hash_string(hash, settings->user_metrics[i]);
    info_set(info, "format", "%d", RESULT_FORMAT);
    info_set(info, "label", "%s", settings->label);
    info_set(info, "started", "%s", started);
    info_set(info, "command", "%s", settings->command);
    info_set(info, "seed", "%" PRIu64, sweep->seed);
    info_set(info, "sweep_hash", "0x%016" PRIx64, hash);
    info_set(info, "shard", "%s", settings->shard);
    info_set(info, "points", "%zu", sweep->count);
    info_set(info, "complete", "no");
    describe_build(info);
    describe_method(info);
    for (size_t i = 0; i < sweep->count; i++)
        if (!i || sweep->points[i].benchmark != sweep->points[i - 1].benchmark)
            describe_benchmark(recording, sweep->points[i].benchmark);
}

static void add_seconds(Table *info, const char *key, double seconds) {
    info_set(info, key, "%.4f", strtod(info_value(info, key), NULL) + seconds);
}

// Charges the time since the last call to the run, and to the benchmark if there is one.
static void charge_time(Recording *recording, const Benchmark *benchmark) {
    const double seconds = now_seconds() - recording->charged_until;
    recording->charged_until += seconds;
    add_seconds(&recording->info, "seconds", seconds);
    if (benchmark) {
        AUTO_FREE char *key = format_string("seconds.%s", benchmark->name);
        add_seconds(&recording->info, key, seconds);
    }
}

static void say_no_counters(const Error *why) {
    say("going on without counters, so their cells stay empty: %s", why->text);
}

static ExitStatus save_info(Recording *recording, Error *error) {
    return writer_save(&recording->writer, "run", &recording->info, error) ? EXIT_DONE
                                                                           : EXIT_FAILED;
}

// Only the GPU says which machine code will run, so this waits for the first worker. A benchmark
// with no rows takes this build's hash: deleting its file and resuming records it again by itself.
static ExitStatus note_code(Recording *recording, Error *error) {
    AUTO(table_free) Table now = table_create("key,value");
    Catalog catalog = recording->sweep->catalog;
    if (!describe_code(&now, catalog, recording->device.arch, error))
        return EXIT_FAILED;
    for (; *catalog; catalog++) {
        AUTO_FREE char *version = format_string("version.%s", (*catalog)->name);
        AUTO_FREE char *key = format_string("hash.%s", (*catalog)->name);
        const char *held = info_value(&recording->info, key);
        const bool has_rows = writer_has_rows(&recording->writer, (*catalog)->name);
        if (has_rows && strcmp(held, info_value(&now, key)) != 0)
            return FAIL_AS(
                EXIT_USAGE, error,
                "cannot resume %s: it holds another build of %s; delete %s.csv to record "
                "that benchmark again",
                recording->settings->folder, (*catalog)->name, (*catalog)->name);
        if (!has_rows && *info_value(&recording->info, version)) {
            info_set(&recording->info, version, "%d", (*catalog)->version);
            info_set(&recording->info, key, "%s", info_value(&now, key));
        }
    }
    (void)info_add(&recording->info, "kernels_hash", info_value(&now, "kernels_hash"));
    return EXIT_DONE;
}

static ExitStatus on_ready(void *context, const Environment *environment, Error *error) {
    Recording *recording = context;
    const Assignment *assignment = &recording->assignment;
    const char *earlier_gpu = info_value(&recording->info, "gpu");
    recording->device = environment->device.limits;
    recording->outcome->visible_devices = environment->device.visible_devices;
    if (recording->resumed && strcmp(earlier_gpu, recording->device.name) != 0)
        return FAIL_AS(EXIT_USAGE, error, "cannot resume %s: it was measured on %s, and this is %s",
                       recording->settings->folder, earlier_gpu, recording->device.name);
    const ExitStatus noted = note_code(recording, error);
    if (noted != EXIT_DONE)
        return noted;
    const Measurer *measurer = recording->settings->measurer;
    say("%zu points on %s (sm_%d)%s%s", assignment->count, recording->device.name,
        recording->device.arch, measurer ? "" : "; the first process takes about ",
        measurer ? ""
                 : format_duration(estimate_seconds(assignment->points, assignment->count)).text);
    warn_of_environment(environment);
    if (*environment->counter_problem.text)
        say_no_counters(&environment->counter_problem);
    if (!recording->resumed)
        describe_environment(&recording->info, environment, assignment->counters);
    else if (assignment->count)
        describe_further_environment(&recording->info, environment, assignment->counters);
    if (measurer)
        measurer->describe(&recording->info);
    // A finished run that lost a file is not complete while that is recorded again.
    info_set(&recording->info, "complete", "no");
    charge_time(recording, NULL);
    progress_start(&recording->progress, assignment->points, assignment->count);
    // The columns go first, so that a folder with a run.csv can always be read.
    if (!writer_save(&recording->writer, "columns", &recording->columns, error))
        return EXIT_FAILED;
    const ExitStatus status = save_info(recording, error);
    recording->outcome->has_results = status == EXIT_DONE;
    return status;
}

static ExitStatus on_counters_lost(void *context, const Error *why, Error *error) {
    Recording *recording = context;
    progress_clear(&recording->progress);
    if (recording->settings->counters != COUNTERS_REQUIRE)
        say_no_counters(why);
    info_set(&recording->info, "counters", "partly");
    info_set(&recording->info, "counters_reason", "%s", why->text);
    return save_info(recording, error);
}

static void on_counter_missing(void *context, const char *name) {
    Recording *recording = context;
    if (strstr(info_value(&recording->info, "counters_missing"), name))
        return;
    (void)info_add(&recording->info, "counters_missing", name);
    progress_clear(&recording->progress);
    say("this chip has no counter %s, so its cells stay empty", name);
}

static void note_ungated(Recording *recording, const Error *why) {
    if (strcmp(info_value(&recording->info, "gate_reason"), why->text) == 0)
        return;
    progress_clear(&recording->progress);
    say("points are flagged ungated: %s", why->text);
    info_set(&recording->info, "gate_held", "no");
    info_set(&recording->info, "gate_reason", "%s", why->text);
}

static void note_result(Recording *recording, const Point *point, const Result *result) {
    charge_time(recording, point->benchmark);
    if (result->flags >> FLAG_SHARED_GPU & 1)
        info_set(&recording->info, "other_processes", "yes");
    if (result->flags >> FLAG_UNGATED & 1)
        note_ungated(recording, &result->reason);
    if (status_is_failure(result->status))
        progress_say_failure(&recording->progress, point, result);
    progress_advance(&recording->progress, point);
}

static ExitStatus on_result(void *context, const Point *point, const Result *result, Error *error) {
    Recording *recording = context;
    if (!writer_add(&recording->writer, point, &recording->device, result, error))
        return EXIT_FAILED;
    note_result(recording, point, result);
    return EXIT_DONE;
}

static ExitStatus on_rows(void *context, const Point *point, const Result *result,
                          const Table *rows, const Table *samples, Error *error) {
    Recording *recording = context;
    if (!writer_add_rows(&recording->writer, point->benchmark, rows, samples, error))
        return EXIT_FAILED;
    note_result(recording, point, result);
    return EXIT_DONE;
}

static ExitStatus measure(Recording *recording, Error *error) {
    const RunSettings *settings = recording->settings;
    Assignment *assignment = &recording->assignment;
    const Listener listener = {.context = recording,
                               .ready = on_ready,
                               .counters_lost = on_counters_lost,
                               .counter_missing = on_counter_missing,
                               .result = on_result,
                               .rows = on_rows};
    const Measurer *measurer = settings->measurer;
    ExitStatus status =
        measurer
            ? measurer->measure(measurer->context, assignment, settings, &listener, error)
            : supervise(assignment, settings->point_timeout, settings->stop_at, &listener, error);
    progress_clear(&recording->progress);
    const size_t left = assignment->count - assignment->next;
    bool complete = status == EXIT_DONE && !left && recording->outcome->has_results;
    if (complete && !measurer)
        status = repeat_points(recording->sweep, settings, &recording->writer, &complete, error);
    if (recording->outcome->has_results) {
        Error later_error;
        info_set(&recording->info, "complete", complete ? "yes" : "no");
        charge_time(recording, NULL);
        if (status == EXIT_DONE)
            status = save_info(recording, error);
        else if (save_info(recording, &later_error) != EXIT_DONE)
            say("%s", later_error.text);
    }
    if (left && (status == EXIT_DONE || recording->outcome->has_results))
        say("stopped with %zu points to go; the same command with -o %s --resume finishes them",
            left, settings->folder);
    else if (!complete && recording->outcome->has_results)
        say("stopped while timing points again; the same command with -o %s --resume finishes that",
            settings->folder);
    return status;
}

ExitStatus record_run(const Sweep *sweep, const RunSettings *settings, RunOutcome *outcome) {
    Error error;
    Recording recording = {
        .sweep = sweep,
        .settings = settings,
        .outcome = outcome,
        .assignment = {.device = settings->device,
                       .counters = settings->counters,
                       .user_metrics = settings->user_metrics,
                       .user_metric_count = settings->user_metric_count,
                       .seed = sweep->seed,
                       .points = sweep->points,
                       .count = sweep->count},
        .writer = {.folder = settings->folder,
                   .user_metrics = settings->user_metrics,
                   .user_metric_count = settings->user_metric_count,
                   .raw = settings->raw},
        .charged_until = now_seconds(),
    };
    *outcome = (RunOutcome){0};
    if (!writer_open(&recording.writer, &error))
        return give_up(EXIT_FAILED, &error);
    recording.info = table_create("key,value");
    recording.columns = columns_create();
    describe_sweep(&recording, sweep);
    recording.resumed = writer_finds_results(&recording.writer, sweep->catalog);
    AUTO_FREE Point *remaining = NULL;
    ExitStatus status = EXIT_USAGE;
    if (!recording.resumed) {
        if (writer_check_columns(&recording.writer, &error))
            status = measure(&recording, &error);
    } else if (!settings->resume) {
        error_set(&error, "%s already holds results; choose another folder, or add --resume",
                  settings->folder);
    } else if (resume_run(&recording.writer, sweep, &recording.info, &remaining,
                          &recording.assignment.count, &error)) {
        recording.assignment.points = remaining;
        status = measure(&recording, &error);
    }
    table_free(&recording.info);
    table_free(&recording.columns);
    writer_close(&recording.writer);
    if (status == EXIT_NO_GPU)
        error_locate(&error, "no usable GPU");
    return status == EXIT_DONE ? status : give_up(status, &error);
}
