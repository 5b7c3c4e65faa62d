#include "harness/cli/command.h"

#include "harness/report/report.h"

enum { OUTPUT, PUBLISHED, SIZE, TITLE };
static const Option options[] = {
    [OUTPUT] = {"--output", "OUT", "the folder for the figures and index.html", "-o"},
    [PUBLISHED] = {"--published", NULL,
                   "add other people's figures for older GPUs, marked as such"},
    [SIZE] = {"--size", "SIZE", "page (7.5 in, the default) or column (3.5 in)"},
    [TITLE] = {"--title", "TEXT", "the page's heading"},
    {0},
};

static ExitStatus report(const Arguments *arguments, Error *error) {
    static const char *const sizes[] = {"page", "column", NULL};
    const char *title = option_text(arguments, TITLE);
    int size = SIZE_PAGE;
    Runs runs;
    if (!option_required(arguments, OUTPUT, error) ||
        !option_choice(arguments, SIZE, sizes, &size, error) ||
        !runs_read(arguments->catalog, arguments->words.items, arguments->words.count, &runs,
                   error))
        return EXIT_USAGE;
    const ReportSettings settings = {option_text(arguments, OUTPUT),
                                     title ? title : "CUDA shared memory, measured",
                                     (FigureSize)size, option_text(arguments, PUBLISHED)};
    size_t figures = 0;
    const bool ok = write_report(&runs, &settings, &figures, error);
    if (ok)
        say("wrote %s/index.html and %zu figures", settings.folder, figures);
    runs_free(&runs);
    return ok ? EXIT_DONE : EXIT_FAILED;
}

const Command report_command = {
    .name = "report",
    .usage = "DIR... -o OUT [--published]",
    .summary = "Draw the figures of one or more runs, and write one HTML page. Needs no GPU.",
    .options = options,
    .min_words = 1,
    .max_words = SIZE_MAX,
    .run = report,
};
