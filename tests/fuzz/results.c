#include "tests/fuzz/fuzz.h"

#include "bench/catalog.h"
#include "harness/report/comparison_tables.h"
#include "harness/report/figures.h"
#include "harness/report/script.h"
#include "harness/report/summary.h"
#include "harness/results/csv.h"

#include <string.h>

static void use_rows(Sheet *sheet) {
    Run run = {.info = table_create("key,value"), .sheets = sheet, .sheet_count = 1, .name = "run"};
    const Runs twice = {(Run[]){run, run}, 2};
    const Runs once = {&run, 1};
    summarize_run(&out, &run);
    Comparison comparison = compare_runs(&twice);
    render_comparison(&out, &twice, &comparison, FORMAT_LATEX, 5);
    comparison_free(&comparison);
    for (const Figure *figure = sheet->benchmark->figures;; figure++) {
        Plot plot =
            figure && figure->name ? build_plot(&once, 0, figure) : build_fallback_plot(&once, 0);
        if (plot.count)
            write_script(&plot, SIZE_COLUMN, &out, &out);
        plot_free(&plot);
        if (!figure || !figure->name)
            break;
    }
    table_free(&run.info);
}

static void fuzz_results(char *text) {
    Table file;
    if (!csv_parse(text, "file", "status", CSV_MAY_BE_CUT, &file, &error))
        return;
    Descriptions *descriptions = descriptions_create(built_in_benchmarks());
    Description *description = NULL;
    if (table_rows(&file) &&
        descriptions_add(descriptions, table_text(&file, 0, "benchmark"), &description, &error) &&
        description_learn_file(description, &file, &error)) {
        Sheet sheet = sheet_create(&description->benchmark);
        if (sheet_add_file(&sheet, &file, &error))
            use_rows(&sheet);
        sheet_free(&sheet);
    }
    descriptions_free(descriptions);
    table_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_results);
}
