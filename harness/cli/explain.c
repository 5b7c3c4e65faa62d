#include "harness/cli/command.h"

#include "harness/base/file.h"
#include "harness/base/number.h"
#include "harness/model/reasons.h"
#include "harness/model/request_input.h"
#include "harness/results/csv.h"
#include "harness/results/decimal.h"

#include <stdlib.h>
#include <unistd.h>

enum { OP, WIDTH, INDEX, ACTIVE, OFFSETS, SVG, BATCH, FORMAT };
static const Option options[] = {
    [OP] = {"--op", "OP", "load, store, add, inc, ldmatrix.x1/.x2/.x4 or stmatrix.x1/.x2/.x4"},
    [WIDTH] = {"--width", "BYTES", "1, 2, 4, 8 or 16; the matrix operations have 16"},
    [INDEX] = {"--index", "EXPR", "a C expression of lane, in elements of that width"},
    [ACTIVE] = {"--active", "EXPR", "which lanes take part (default all)"},
    [OFFSETS] = {"--offsets", "FILE", "instead, 32 byte offsets, with '-' for an inactive lane"},
    [SVG] = {"--svg", "FILE", "also draw the lanes on the banks"},
    [BATCH] = {"--batch", "FILE", "answer each row of a CSV file with op,width,offsets"},
    [FORMAT] = FORMAT_OPTION,
    {0},
};

static Table answer_columns(void) {
    return table_create(
        "op,#width,#wavefronts_predicted,#cycles_predicted,#conflicts_predicted,#ideal");
}

static void add_answer(Table *answers, const Request *request) {
    const Cost cost = request_cost(request);
    table_add(answers, "%s", op_names[request->op]);
    table_add_number(answers, request->width);
    table_add_number(answers, cost.wavefronts);
    table_add_number(answers, cost.cycles);
    table_add_number(answers, cost.conflicts);
    table_add_number(answers, cost.wavefronts - cost.conflicts);
}

static bool answer_rows(Table *cases, Table *answers, Error *error) {
    if (table_column(cases, "op") < 0 || table_column(cases, "width") < 0)
        return FAIL(error, "it needs the columns op, width and offsets");
    cases->numeric[table_column(cases, "width")] = true;
    if (!normalize_numbers(cases, error))
        return false;
    for (size_t row = 0; row < table_rows(cases); row++) {
        Request request;
        if (!request_start(&request, table_text(cases, row, "op"), table_text(cases, row, "width"),
                           error) ||
            !request_from_offsets(&request, table_text(cases, row, "offsets"), error))
            return FAIL_IN(error, "line %zu", cases->lines[row]);
        add_answer(answers, &request);
    }
    return true;
}

static bool explain_batch(const Arguments *arguments, Format format, Error *error) {
    const char *path = option_text(arguments, BATCH);
    for (int option = 0; option < BATCH; option++)
        if (option_text(arguments, option))
            return FAIL(error, "--batch does not go with %s", options[option].name);
    Table cases = {0};
    Table answers = answer_columns();
    const bool ok = csv_read(path, "offsets", CSV_TYPED, &cases, error) &&
                    (answer_rows(&cases, &answers, error) || FAIL_IN(error, "%s", path));
    if (ok)
        print_table(&answers, format);
    table_free(&cases);
    table_free(&answers);
    return ok;
}

static bool read_request(const Arguments *arguments, Request *request, Error *error) {
    const char *index = option_text(arguments, INDEX);
    const char *active = option_text(arguments, ACTIVE);
    const char *path = option_text(arguments, OFFSETS);
    const char *width = option_text(arguments, WIDTH);
    if (!option_required(arguments, OP, error))
        return false;
    const bool matrix = names_matrix_op(option_text(arguments, OP));
    if ((!matrix && !option_required(arguments, WIDTH, error)) ||
        !request_start(request, option_text(arguments, OP), width ? width : "16", error))
        return false;
    if (!path)
        return (index || FAIL(error, "explain needs --index EXPR or --offsets FILE")) &&
               request_from_index(request, index, active ? active : "1", error);
    if (index || active)
        return FAIL(error, "--offsets does not go with --index or --active");
    Text text = {0};
    const bool ok =
        read_text_file(path, MIB, &text, error) &&
        (request_from_offsets(request, text_string(&text), error) || FAIL_IN(error, "%s", path));
    text_free(&text);
    return ok;
}

static void print_explanation(const Request *request) {
    const Cost cost = request_cost(request);
    const char *no_colour = getenv("NO_COLOR");
    Text out = {0};
    text_add(&out,
             "%s, %d bytes a lane, predicted:\n  wavefronts  %d (ideal %d)\n  conflicts   %d\n  "
             "cycles      %d a request, with the pipe full\n\n",
             op_names[request->op], request->width, cost.wavefronts,
             cost.wavefronts - cost.conflicts, cost.conflicts, cost.cycles);
    add_reasons(&out, request);
    text_add(&out, "\n");
    draw_in_text(&out, request, isatty(STDOUT_FILENO) && !(no_colour && *no_colour));
    text_add(&out, "\nThe rule was verified on sm_90 (H100, H200) only; 'smembench run pattern' "
                   "tests it on your GPU.\n");
    print_text(&out);
}

static ExitStatus explain(const Arguments *arguments, Error *error) {
    Format format = FORMAT_TABLE;
    Request request;
    if (!option_format(arguments, FORMAT, FORMAT_JSON, &format, error))
        return EXIT_USAGE;
    if (option_text(arguments, BATCH))
        return explain_batch(arguments, format, error) ? EXIT_DONE : EXIT_USAGE;
    if (!read_request(arguments, &request, error))
        return EXIT_USAGE;
    if (format == FORMAT_TABLE) {
        print_explanation(&request);
    } else {
        Table answer = answer_columns();
        add_answer(&answer, &request);
        print_table(&answer, format);
    }
    if (!option_text(arguments, SVG))
        return EXIT_DONE;
    Text image = {0};
    draw_as_svg(&image, &request);
    const bool written = write_file(option_text(arguments, SVG), image.bytes, image.length, error);
    text_free(&image);
    return written ? EXIT_DONE : EXIT_FAILED;
}

const Command explain_command = {
    .name = "explain",
    .usage = "--op OP --width BYTES (--index EXPR [--active EXPR] | --offsets FILE) | --batch FILE",
    .summary = "Predict what one warp's access costs, and say why. Needs no GPU.",
    .options = options,
    .run = explain,
};
