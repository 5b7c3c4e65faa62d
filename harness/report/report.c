#include "harness/report/report.h"

#include "harness/base/file.h"
#include "harness/report/figures.h"
#include "harness/report/gnuplot.h"
#include "harness/report/images.h"
#include "harness/report/page.h"
#include "harness/report/published.h"
#include "harness/report/summary.h"

#include <stdlib.h>

typedef struct {
    const Runs *runs;
    const ReportSettings *settings;
    Table published;
    Text page;
    size_t figures;
    Error *error;
} Report;

// Frees the plot.
static bool add_plot(Report *report, Plot plot) {
    Text svg[2] = {0};
    const bool ok = !plot.count || draw_images(&plot, report->settings->folder,
                                               report->settings->size, svg, report->error);
    if (ok && plot.count) {
        page_add_figure(&report->page, &plot, svg);
        report->figures++;
    }
    text_free(&svg[SIZE_PAGE]);
    text_free(&svg[SIZE_COLUMN]);
    plot_free(&plot);
    return ok;
}

static bool add_benchmark(Report *report, size_t sheet) {
    const size_t before = report->figures;
    const Run *runs = report->runs->runs;
    for (size_t run = 1; run < report->runs->count; run++)
        if (!same_version(&runs[0], &runs[run], sheet))
            say("%s and %s ran different versions of %s, whose figures may not be comparable",
                runs[0].name, runs[run].name, runs->sheets[sheet].benchmark->name);
    page_add_answers(&report->page, report->runs, sheet);
    for (const Figure *figure = report->runs->runs[0].sheets[sheet].benchmark->figures;
         figure && figure->name; figure++)
        if (!figure->published && !add_plot(report, build_plot(report->runs, sheet, figure)))
            return false;
    return report->figures > before || add_plot(report, build_fallback_plot(report->runs, sheet));
}

static bool add_published_plots(Report *report, size_t sheet) {
    const Benchmark *benchmark = report->runs->runs[0].sheets[sheet].benchmark;
    for (size_t i = 0; benchmark->headlines && benchmark->headlines[i].title; i++)
        if (benchmark->headlines[i].published &&
            !add_plot(report, published_headline_plot(&report->published, report->runs, sheet, i)))
            return false;
    for (const Figure *figure = benchmark->figures; figure && figure->name; figure++) {
        if (!figure->published)
            continue;
        Plot plot = build_plot(report->runs, sheet, figure);
        published_add_series(&report->published, figure, &plot);
        if (!add_plot(report, plot))
            return false;
    }
    return true;
}

static bool add_published(Report *report) {
    if (!published_read(&report->published, report->error))
        return false;
    Table sources = published_sources(&report->published);
    page_add_published(&report->page, &sources);
    table_free(&sources);
    bool ok = true;
    for (size_t sheet = 0; ok && sheet < report->runs->runs[0].sheet_count; sheet++)
        ok = add_published_plots(report, sheet);
    table_free(&report->published);
    return ok;
}

bool write_report(const Runs *runs, const ReportSettings *settings, size_t *figures, Error *error) {
    Report report = {runs, settings, .error = error};
    Text version = {0};
    bool ok = gnuplot_version(&version, error) && make_folders(settings->folder, error);
    text_free(&version);
    page_begin(&report.page, runs, settings->title);
    for (size_t sheet = 0; ok && sheet < runs->runs[0].sheet_count; sheet++)
        ok = !runs_have_rows(runs, sheet) || add_benchmark(&report, sheet);
    ok = ok && (!settings->published || add_published(&report));
    page_end(&report.page, runs);
    char *path = format_string("%s/index.html", settings->folder);
    ok = ok && write_file(path, report.page.bytes, report.page.length, error);
    free(path);
    text_free(&report.page);
    *figures = report.figures;
    return ok;
}
