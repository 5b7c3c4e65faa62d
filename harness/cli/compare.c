#include "harness/cli/command.h"

#include "harness/report/comparison_tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FAIL_OVER, ALL, FORMAT };
static const Option options[] = {
    [FAIL_OVER] = {"--fail-over", "PERCENT",
                   "exit 1 if a point failed, or got slower by more than this and its noise"},
    [ALL] = {"--all", NULL, "list every change and lone point, not only the first 15"},
    [FORMAT] = {"--format", "FORMAT", "table (the default), csv, json, md or latex"},
    {0},
};

enum { USUAL_LIMIT = 15 };

static bool read_gate(const char *text, double *share, Error *error) {
    char *end = NULL;
    *share = strtod(text, &end) / 100;
    return (end > text && (!*end || strcmp(end, "%") == 0) && *share >= 0 && isfinite(*share)) ||
           FAIL(error, "--fail-over: '%.40s' is not a percentage, such as 5 or 2.5", text);
}

static ExitStatus apply_gate(const Comparison *comparison, double share, Error *error) {
    size_t compared = 0;
    size_t tripped = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const Change *change = &comparison->changes[i];
        compared += change->verdict < VERDICT_ONLY_BASELINE;
        tripped += change->verdict == VERDICT_FAILED ||
                   (change->verdict == VERDICT_SLOWER && 1 / change->gain - 1 > share);
    }
    if (!compared) {
        error_set(error, "the runs have no point in common, so --fail-over has nothing to judge");
        return EXIT_USAGE;
    }
    error_set(error, "%zu of %zu figures failed or are more than %g%% slower", tripped, compared,
              100 * share);
    return tripped ? EXIT_FAILED : EXIT_DONE;
}

static ExitStatus compare(const Arguments *arguments, Error *error) {
    const char *gate = option_text(arguments, FAIL_OVER);
    double share = 0;
    Format format = FORMAT_TABLE;
    Runs runs;
    if (!option_format(arguments, FORMAT, FORMAT_LATEX, &format, error) ||
        (gate && !read_gate(gate, &share, error)) ||
        !runs_read(arguments->catalog, arguments->words.items, arguments->words.count, &runs,
                   error))
        return EXIT_USAGE;
    if (runs.count == 1) {
        error_set(error, "these folders are shards of one run; add another run to compare it with");
        runs_free(&runs);
        return EXIT_USAGE;
    }
    Comparison comparison = compare_runs(&runs);
    char *rest = comparison.warnings.bytes;
    for (const char *line; (line = take_line(&rest));)
        say("warning: %s", line);
    Text out = {0};
    render_comparison(&out, &runs, &comparison, format,
                      option_text(arguments, ALL) ? SIZE_MAX : USUAL_LIMIT);
    print_text(&out);
    const ExitStatus status = gate ? apply_gate(&comparison, share, error) : EXIT_DONE;
    comparison_free(&comparison);
    runs_free(&runs);
    return status;
}

const Command compare_command = {
    .name = "compare",
    .usage = "DIR DIR... [--fail-over PERCENT]",
    .summary = "Compare runs with the first, allowing for noise. Needs no GPU.",
    .options = options,
    .min_words = 2,
    .max_words = SIZE_MAX,
    .run = compare,
};
