// libFuzzer targets; PARSER names the one to build. Each folder beside this file holds a target's
// seeds and the inputs that once broke it.
#include "bench/benchmarks.h"
#include "bench/support/key_file.h"
#include "harness/base/encoding.h"
#include "harness/base/number.h"
#include "harness/model/arrays.h"
#include "harness/model/reasons.h"
#include "harness/model/request_input.h"
#include "harness/model/tile.h"
#include "harness/report/comparison_tables.h"
#include "harness/report/figures.h"
#include "harness/report/script.h"
#include "harness/report/summary.h"
#include "harness/store/csv.h"
#include "harness/sweep/sweep.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static Error error;
static Text out;

static void describe(const Request *request) {
    add_reasons(&out, request);
    draw_in_text(&out, request, true);
    draw_as_svg(&out, request);
}

static void fuzz_expression(char *text) {
    Request request = {OP_LOAD, 8};
    const char *index = strsep(&text, "\n");
    if (request_from_index(&request, index, text ? text : "1", &error))
        describe(&request);
}

static void fuzz_offsets(char *text) {
    Request request;
    const char *op = strsep(&text, ",");
    const char *width = strsep(&text, ",");
    if (text && request_start(&request, op, width, &error) &&
        request_from_offsets(&request, text, &error))
        describe(&request);
}

// The layout search would take seconds an input here, so the property tests cover it instead.
static void fuzz_tile(char *text) {
    Tile tile;
    bool ok = tile_start(&tile, strsep(&text, "\n"), 4, 2, &error);
    while (ok && text)
        ok = tile_add_access(&tile, strsep(&text, "\n"), &error);
    for (size_t i = 0; ok && i < tile.request_count; i++) {
        const TileLayout plain = {(int)round_up(tile.cols, tile.granule)};
        const Request request = layout_request(&tile, &plain, &tile.requests[i]);
        add_reasons(&out, &request);
    }
    tile_free(&tile);
}

static void fuzz_arrays(char *text) {
    Arrays arrays = {0};
    while (text && arrays_add(&arrays, strsep(&text, "\n"), &error)) {
    }
    arrays_add_code(&out, &arrays, 256, true);
}

static void fuzz_sweep(char *text) {
    static const DeviceLimits device = {"",     90,   132,      2048, 233472, 49152,
                                        232448, 1024, 50 * MIB, GIB,  GIB};
    Sweep sweep = {.catalog = benchmarks};
    // With a slash, data= could name any file on this machine.
    const bool ok = !(strchr(text, '/') && strcasestr(text, "histogram")) &&
                    sweep_add_lines(&sweep, text, &error);
    for (size_t i = 0; ok && i < sweep.count; i += 1 + sweep.count / 64) {
        void *state = allocate(1, sweep.points[i].benchmark->state_bytes);
        sweep.points[i].benchmark->plan(&sweep.points[i], &device, state, &error);
        free(state);
    }
    sweep_free(&sweep);
}

static void use_rows(Sheet *sheet) {
    Run run = {.info = table_create("key,value"), .sheets = sheet, .sheet_count = 1, .name = "run"};
    const Runs twice = {(Run[]){run, run}, 2};
    const Runs once = {&run, 1};
    summarize_run(&out, &run);
    Comparison comparison = compare_runs(&twice);
    render_comparison(&out, &twice, &comparison, FORMAT_LATEX, 5);
    comparison_free(&comparison);
    for (const Figure *figure = sheet->benchmark->figures;; figure++) {
        Plot plot = figure->name ? build_plot(&once, 0, figure) : build_fallback_plot(&once, 0);
        if (plot.count)
            write_script(&plot, SIZE_COLUMN, &out, &out);
        plot_free(&plot);
        if (!figure->name)
            break;
    }
    table_free(&run.info);
}

static void fuzz_results(char *text) {
    Table file;
    Sheet sheet = {0};
    if (!csv_parse(text, "file", "status", CSV_MAY_BE_CUT, &file, &error))
        return;
    if (table_rows(&file) &&
        find_benchmark(benchmarks, table_text(&file, 0, "benchmark"), &sheet.benchmark, &error) &&
        sheet_take(&sheet, &file, &error))
        use_rows(&sheet);
    sheet_free(&sheet);
    table_free(&file);
}

static void fuzz_npy(const uint8_t *data, size_t size) {
    const int descriptor = memfd_create("keys", 0);
    if (write(descriptor, data, size) != (ssize_t)size)
        abort();
    text_add(&out, "/proc/self/fd/%d", descriptor);
    KeyFile file;
    uint32_t *keys = allocate(size, sizeof *keys);
    if (key_file_open(&file, out.bytes, 2, &error))
        key_file_read(&file, 1000, keys, file.count, &error);
    key_file_close(&file);
    free(keys);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const parsers[])(char *text) = {fuzz_expression, fuzz_offsets, fuzz_tile,
                                                  fuzz_arrays,     fuzz_sweep,   fuzz_results};
    const int parser =
        find_word(WORDS("expression", "offsets", "tile", "arrays", "sweep", "results"), PARSER);
    Text text = {0};
    text_clear(&out);
    if (parser < 0)
        fuzz_npy(data, size);
    else if (decode_text((const char *)data, size, &text, &error))
        parsers[parser](text.bytes);
    text_free(&text);
    return 0;
}
