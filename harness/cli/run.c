#include "harness/cli/command.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/program/description.h"
#include "harness/program/measure.h"
#include "harness/report/summary.h"
#include "harness/sweep/child.h"
#include "harness/sweep/recording.h"
#include "harness/user/kernel_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PRESET,
    SWEEP,
    KERNEL,
    PROGRAM,
    BUILD,
    SET,
    NVCC,
    RANK,
    SAME_OUTPUT,
    NO_TRACE,
    INCLUDE,
    OUTPUT,
    DEVICE,
    COUNTERS,
    METRIC,
    SEED,
    RAW,
    PROCESSES,
    LABEL,
    DRY_RUN,
    RESUME,
    SHARD,
    MAX_TIME,
    TIMEOUT
};
static const Option options[] = {
    [PRESET] = {"--preset", "NAME",
                "the values of axes that are not named: quick (the default) or full"},
    [SWEEP] = {"--sweep", "FILE", "a file with one BENCH AXIS=VALUES... per line", .repeats = true},
    [KERNEL] = {"--kernel", "FILE.cu",
                "measure your own kernel, as the comments in its file describe it"},
    [PROGRAM] = {"--program", "FILE.cu|COMMAND",
                 "time the kernels of your whole program; {AXIS} stands for an axis's value"},
    [BUILD] = {"--build", "COMMAND", "how that program is built, with {AXIS} too", .repeats = true},
    [SET] = {"--set", "[FILE:]NAME=VALUES",
             "try these values of its #define, const or constexpr, in a copy", .repeats = true},
    [NVCC] = {"--nvcc", "FLAGS", "more flags and source files for building FILE.cu",
              .repeats = true},
    [RANK] = {"--rank", "AXIS,...",
              "the axes whose values compete (default: those that build, or the first)"},
    [SAME_OUTPUT] = {"--same-output", "FILE",
                     "a file that the program must write alike at all points that compete"},
    [NO_TRACE] = {"--no-trace", NULL, "leave out the program's traced run, and so its wavefronts"},
    [INCLUDE] = {"--include", "DIR", "a folder of headers for that kernel or FILE.cu", "-I",
                 .repeats = true},
    [OUTPUT] = {"--output", "DIR", "the result folder (default runs/DATE-TIME)", "-o"},
    [DEVICE] = {"--device", "N|all", "the GPU (default 0), or each in turn into DIR/gpuN"},
    [COUNTERS] = {"--counters", "MODE",
                  "whether to read hardware counters: auto (the default), off or require"},
    [METRIC] = {"--metric", "NAME", "a CUPTI metric to add as a column", .repeats = true},
    [SEED] = {"--seed", "N", "the seed of all generated input (default 1)"},
    [RAW] = {"--raw", NULL, "also keep every sample, in BENCH.samples.csv"},
    [PROCESSES] = {"--processes", "N",
                   "time each point in N processes (default: 2, or up to 4 if it moves)"},
    [LABEL] = {"--label", "TEXT", "the run's name in plots and comparisons"},
    [DRY_RUN] = {"--dry-run", NULL, "print the points and a time estimate; needs no GPU"},
    [RESUME] = {"--resume", NULL, "measure only the points that DIR lacks"},
    [SHARD] = {"--shard", "I/N", "measure every Nth point, from the Ith (1 to N)"},
    [MAX_TIME] = {"--max-time", "T", "stop after this long, as in 90s, 10m or 2h"},
    [TIMEOUT] = {"--timeout", "T", "give a point up after this long (default 60s)"},
    {0},
};

enum { ALL_DEVICES = -1, DEFAULT_TIMEOUT_SECONDS = 60, MOST_PROCESSES = 50 };

static bool check_metrics(const RunSettings *settings, Error *error) {
    if (settings->user_metric_count > MAX_USER_METRICS)
        return FAIL(error, "--metric: more than the limit of %d", MAX_USER_METRICS);
    if (settings->user_metric_count && settings->counters == COUNTERS_OFF)
        return FAIL(error, "--metric needs counters; leave out --counters off");
    const char *earlier[MAX_USER_METRICS + 1] = {0};
    for (size_t i = 0; i < settings->user_metric_count; i++) {
        const char *name = settings->user_metrics[i];
        if (name[identifier_length(name)] || !strchr(name, '.'))
            return FAIL(error,
                        "--metric: '%.80s' is not one CUPTI metric with its suffix, such "
                        "as smsp__inst_executed.sum",
                        name);
        if (find_word(earlier, name) >= 0)
            return FAIL(error, "--metric: '%.80s' is given twice", name);
        earlier[i] = name;
    }
    return true;
}

static bool read_settings(const Arguments *arguments, const char *command, RunSettings *settings,
                          Error *error) {
    static const char *const counter_modes[] = {"auto", "off", "require", NULL};
    const char *device_text = option_text(arguments, DEVICE);
    const char *label = option_text(arguments, LABEL);
    int64_t device = device_text && strcmp(device_text, "all") == 0 ? ALL_DEVICES : 0;
    int counters = COUNTERS_AUTO;
    int64_t processes = 0;
    double max_time = INFINITY;
    *settings = (RunSettings){.folder = option_text(arguments, OUTPUT),
                              .label = label ? label : "",
                              .command = command,
                              .user_metrics = arguments->values[METRIC].items,
                              .user_metric_count = arguments->values[METRIC].count,
                              .raw = option_text(arguments, RAW),
                              .resume = option_text(arguments, RESUME),
                              .point_timeout = DEFAULT_TIMEOUT_SECONDS};
    if (device != ALL_DEVICES && !option_number(arguments, DEVICE, 0, 1023, &device, error))
        return FAIL(error, "--device: '%.80s' is not a GPU; choose a number from 0, or all",
                    device_text);
    if (!option_choice(arguments, COUNTERS, counter_modes, &counters, error) ||
        !option_number(arguments, PROCESSES, 1, MOST_PROCESSES, &processes, error) ||
        !option_seconds(arguments, MAX_TIME, &max_time, error) ||
        !option_seconds(arguments, TIMEOUT, &settings->point_timeout, error) ||
        ((settings->resume || settings->folder) && !option_required(arguments, OUTPUT, error)))
        return false;
    settings->device = (int)device;
    settings->processes = (int)processes;
    settings->counters = (CounterMode)counters;
    settings->stop_at = now_seconds() + max_time;
    return check_metrics(settings, error);
}

static bool take_shard(const char *text, Sweep *sweep, RunSettings *settings, Error *error) {
    AUTO_FREE char *copy = copy_string(text);
    char *count = copy;
    const char *place = strsep(&count, "/");
    int64_t shard = 0;
    int64_t shards = 0;
    if (!count || !parse_size(count, 1, MAX_POINTS, &shards, error) ||
        !parse_size(place, 1, shards, &shard, error))
        return FAIL(error, "--shard: '%.80s' is not I/N with I from 1 to N, such as 2/4", text);
    sweep_keep_shard(sweep, (size_t)shard, (size_t)shards);
    // A spreadsheet would take "2/4" for a date.
    snprintf(settings->shard, sizeof settings->shard, "%d of %d", (int)shard, (int)shards);
    return true;
}

// With --kernel, the first AXIS=VALUES are the kernel's, and it is all that runs by default.
static bool add_words(const Arguments *arguments, const Benchmark *kernel, Sweep *sweep,
                      Error *error) {
    const Strings *given = &arguments->words;
    AUTO(words_free) Words words = {0};
    if (kernel &&
        (given->count ? strchr(given->items[0], '=') != NULL : !arguments->values[SWEEP].count))
        words_add(&words, kernel->name);
    for (size_t i = 0; i < given->count; i++)
        words_add(&words, given->items[i]);
    return sweep_add_words(sweep, words.items, words.count, error);
}

static bool read_sweep(const Arguments *arguments, const Benchmark *kernel, Sweep *sweep,
                       RunSettings *settings, Error *error) {
    const Strings *files = &arguments->values[SWEEP];
    const char *shard = option_text(arguments, SHARD);
    int preset = PRESET_QUICK;
    int64_t seed = 1;
    if (!option_choice(arguments, PRESET, preset_names, &preset, error) ||
        !option_number(arguments, SEED, 0, INT64_MAX, &seed, error))
        return false;
    sweep->preset = (Preset)preset;
    sweep->seed = (uint64_t)seed;
    bool ok = add_words(arguments, kernel, sweep, error);
    for (size_t i = 0; ok && i < files->count; i++)
        ok = sweep_add_file(sweep, files->items[i], error);
    return ok && (sweep->count || sweep_add_preset(sweep, error)) &&
           (!shard || take_shard(shard, sweep, settings, error));
}

static ExitStatus print_plan(const Sweep *sweep, bool is_program) {
    const double start_up_seconds = 1.5;
    Text plan = {0};
    for (size_t i = 0; i < sweep->count; i++) {
        point_describe(&plan, &sweep->points[i]);
        text_add(&plan, "\n");
    }
    if (is_program)
        text_add(&plan, "# %zu points, each a few runs of the program\n", sweep->count);
    else
        text_add(
            &plan, "# %zu points, about %s on an H100 for the first process\n", sweep->count,
            format_duration(start_up_seconds + estimate_seconds(sweep->points, sweep->count)).text);
    print_text(&plan);
    return EXIT_DONE;
}

// As it could be typed again.
static char *quote_command(const Strings *words) {
    Text command = {0};
    text_add(&command, "smembench");
    for (size_t i = 0; i < words->count; i++) {
        text_add(&command, " ");
        text_add_quoted(&command, words->items[i], ".-=,/+:");
    }
    return command.bytes;
}

static ExitStatus run_one_device(const Sweep *sweep, const RunSettings *settings,
                                 RunOutcome *outcome) {
    const ExitStatus status = record_run(sweep, settings, outcome);
    if (!outcome->has_results)
        return status;
    AUTO(runs_free) Runs results = {0};
    Error error;
    if (!runs_read(sweep->catalog, &settings->folder, 1, &results, &error))
        return give_up(EXIT_FAILED, &error);
    Text summary = {0};
    const size_t failures = summarize_run(&summary, results.runs);
    print_text(&summary);
    if (fflush(stdout) == 0)
        say("results are in %s, after %s", settings->folder,
            format_duration(strtod(info_value(&results.runs->info, "seconds"), NULL)).text);
    return status == EXIT_DONE && failures ? EXIT_FAILED : status;
}

// One at a time, so that the GPUs do not compete for power or for the host.
static ExitStatus run_all_devices(const Sweep *sweep, const RunSettings *settings) {
    ExitStatus worst = EXIT_DONE;
    int devices = 1;
    for (int device = 0; device < devices && !stop_signal() && now_seconds() < settings->stop_at;
         device++) {
        RunOutcome outcome;
        RunSettings own = *settings;
        AUTO_FREE char *folder = format_string("%s/gpu%d", settings->folder, device);
        own.folder = folder;
        own.device = device;
        const ExitStatus status = run_one_device(sweep, &own, &outcome);
        worst = status > worst ? status : worst;
        devices = outcome.visible_devices ? outcome.visible_devices : devices;
    }
    return worst;
}

static ExitStatus measure(const Sweep *sweep, RunSettings settings, Error *error) {
    const bool had_runs_folder = file_exists("runs");
    AUTO_FREE char *fresh = settings.folder ? NULL : make_dated_folder("runs", error);
    if (!settings.folder && !fresh)
        return EXIT_FAILED;
    settings.folder = fresh ? fresh : settings.folder;
    catch_stop_signals();
    const ExitStatus status = settings.device == ALL_DEVICES
                                  ? run_all_devices(sweep, &settings)
                                  : run_one_device(sweep, &settings, &(RunOutcome){0});
    // These fail, as they should, if there are results.
    if (fresh && rmdir(fresh) == 0 && !had_runs_folder)
        (void)rmdir("runs");
    return status;
}

static const Benchmark **extend_catalog(Catalog catalog, const Benchmark *extra) {
    const Benchmark **extended = NULL;
    size_t count = 0;
    for (; *catalog; catalog++)
        APPEND(extended, count, *catalog);
    APPEND(extended, count, extra);
    APPEND(extended, count, NULL);
    return extended;
}

static bool read_kernel(const Arguments *arguments, UserKernel *kernel, Error *error) {
    const char *path = option_text(arguments, KERNEL);
    const Strings *folders = &arguments->values[INCLUDE];
    if (!path)
        return !folders->count || FAIL(error, "--include needs --kernel or --program");
    return user_kernel_read(path, folders->items, folders->count, arguments->catalog, kernel,
                            error);
}

// Fails for the first of the options, which end with -1, that was given.
static bool refuse_options(const Arguments *arguments, const int *refused, const char *why,
                           Error *error) {
    for (; *refused >= 0; refused++)
        if (arguments->values[*refused].count)
            return FAIL(error, "%s %s", options[*refused].name, why);
    return true;
}

static ExitStatus run_benchmarks(const Arguments *arguments, Error *error) {
    static const int for_programs[] = {BUILD, SET, NVCC, RANK, SAME_OUTPUT, NO_TRACE, -1};
    const char *path = option_text(arguments, KERNEL);
    AUTO(user_kernel_free) UserKernel kernel = {0};
    const Benchmark *own = path ? &kernel.benchmark : NULL;
    AUTO_FREE const Benchmark **catalog = extend_catalog(arguments->catalog, own);
    RunSettings settings;
    AUTO(sweep_free) Sweep sweep = {.catalog = catalog};
    AUTO_FREE char *command = quote_command(&arguments->all);
    if (!refuse_options(arguments, for_programs, "needs --program", error) ||
        !read_settings(arguments, command, &settings, error) ||
        !read_kernel(arguments, &kernel, error) ||
        !read_sweep(arguments, own, &sweep, &settings, error))
        return EXIT_USAGE;
    if (option_text(arguments, DRY_RUN))
        return print_plan(&sweep, false);
    if (path && !user_kernel_attach_runner(&kernel, error))
        return EXIT_FAILED;
    return measure(&sweep, settings, error);
}

static Words read_nvcc_flags(const Arguments *arguments) {
    const Strings *folders = &arguments->values[INCLUDE];
    const Strings *lists = &arguments->values[NVCC];
    Words flags = {0};
    for (size_t i = 0; i < folders->count; i++)
        words_add_list(&flags, STRINGS("-I", folders->items[i]));
    for (size_t i = 0; i < lists->count; i++) {
        AUTO_FREE char *copy = copy_string(lists->items[i]);
        for (char *rest = copy; rest;) {
            const char *flag = strsep(&rest, " \t\n");
            if (*flag)
                words_add(&flags, flag);
        }
    }
    return flags;
}

// The words before a -- are axes, and those after it the program's arguments.
static ProgramRequest read_request(const Arguments *arguments) {
    const Strings *all = &arguments->all;
    size_t dashes = 0;
    while (dashes < all->count && strcmp(all->items[dashes], "--") != 0)
        dashes++;
    const size_t passed = dashes < all->count ? all->count - dashes - 1 : 0;
    return (ProgramRequest){
        .command = option_text(arguments, PROGRAM),
        .builds = {arguments->values[BUILD].items, arguments->values[BUILD].count},
        .settings = {arguments->values[SET].items, arguments->values[SET].count},
        .axes = {arguments->words.items, arguments->words.count - passed},
        .arguments = {all->items + all->count - passed, passed},
        .flags = read_nvcc_flags(arguments),
        .ranked = option_text(arguments, RANK),
        .output = option_text(arguments, SAME_OUTPUT),
        .traces = !option_text(arguments, NO_TRACE),
        .is_shard = option_text(arguments, SHARD)};
}

static ExitStatus run_user_program(const Arguments *arguments, Error *error) {
    static const int for_benchmarks[] = {PRESET, SWEEP, KERNEL, COUNTERS, METRIC, SEED, -1};
    const char *shard = option_text(arguments, SHARD);
    AUTO(user_program_free) UserProgram program = {.request = read_request(arguments)};
    AUTO_FREE const Benchmark **catalog = extend_catalog(arguments->catalog, &program.benchmark);
    const Measurer measurer = program_measurer(&program);
    RunSettings settings;
    AUTO(sweep_free) Sweep sweep = {.catalog = catalog};
    if (!refuse_options(arguments, for_benchmarks, "does not go with --program", error) ||
        !user_program_read(&program, error))
        return EXIT_USAGE;
    AUTO_FREE char *command = user_program_summary(&program);
    if (!read_settings(arguments, command, &settings, error) ||
        !user_program_add_points(&program, &sweep, error) ||
        (shard && !take_shard(shard, &sweep, &settings, error)))
        return EXIT_USAGE;
    if (option_text(arguments, DRY_RUN))
        return print_plan(&sweep, true);
    settings.measurer = &measurer;
    settings.counters = COUNTERS_OFF;
    return measure(&sweep, settings, error);
}

static ExitStatus run(const Arguments *arguments, Error *error) {
    return option_text(arguments, PROGRAM) ? run_user_program(arguments, error)
                                           : run_benchmarks(arguments, error);
}

const Command run_command = {
    .name = "run",
    .usage =
        "[--kernel FILE.cu] [BENCH [AXIS=VALUES]...]... [OPTIONS]\n"
        "       smembench run --program FILE.cu|COMMAND [AXIS=VALUES]... [OPTIONS] [-- ARG...]",
    .summary = "Measure a sweep. VALUES look like 4,8,16 or 1..33 or 0..128+8 or 256..1Mi*4.",
    .options = options,
    .max_words = SIZE_MAX,
    .run = run,
};
