#include "harness/cli/command.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/model/capacity.h"
#include "harness/model/expression.h"
#include "harness/model/search.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TILE, ELEMENT, ACCESS, STEPS, FORMAT };
static const Option options[] = {
    [TILE] = {"--tile", "ROWSxCOLS", "the tile's shape, in elements"},
    [ELEMENT] = {"--element", "BYTES", "1, 2, 4, 8 or 16"},
    [ACCESS] = {"--access", "ACCESS",
                "OP[/BYTES]:ROW_EXPR,COL_EXPR, of lane and i; give one for each", .repeats = true},
    [STEPS] = {"--steps", "N", "i runs from 0 to N - 1 (default 1)"},
    [FORMAT] = FORMAT_OPTION,
    {0},
};

static Table list_candidates(const Tile *tile, const Search *search) {
    Table table = table_create("layout,index,#extra_bytes,#wavefronts,#ideal");
    Text text = {0};
    for (const Candidate *candidate = search->candidates;
         candidate < search->candidates + search->count; candidate++) {
        layout_add_name(&text, tile, &candidate->layout);
        table_add(&table, "%s", text.bytes);
        text_clear(&text);
        layout_add_expression(&text, &candidate->layout);
        table_add(&table, "%s", text.bytes);
        text_clear(&text);
        table_add(&table, "%" PRId64, layout_extra_bytes(tile, &candidate->layout));
        table_add(&table, "%" PRId64, candidate->wavefronts);
        table_add(&table, "%" PRId64, search->ideal);
    }
    text_free(&text);
    return table;
}

static int worst_step(const Tile *tile, const TileLayout *layout, size_t access) {
    int worst = 0;
    int most = 0;
    for (int step = 0; step < tile->steps; step++) {
        const Request request = layout_request(
            tile, layout, &tile->requests[access * (size_t)tile->steps + (size_t)step]);
        const int wavefronts = request_cost(&request).wavefronts;
        worst = wavefronts > most ? step : worst;
        most = wavefronts > most ? wavefronts : most;
    }
    return worst;
}

static void replace(Text *text, const char *name, const char *replacement) {
    char *wrapped =
        format_string(replacement[identifier_length(replacement)] ? "(%s)" : "%s", replacement);
    Text replaced = {0};
    substitute(&replaced, text->bytes, name, wrapped);
    text_free(text);
    *text = replaced;
    free(wrapped);
}

// As `pattern` takes it: an expression of lane alone, in elements of the access's width.
static void add_pattern_index(Text *out, const Tile *tile, const TileLayout *layout,
                              const TileAccess *access, int step) {
    Text index = {0};
    layout_add_expression(&index, layout);
    replace(&index, "row", access->row);
    replace(&index, "col", access->col);
    replace(&index, "i", format_number(step).text);
    if (access->width > tile->element)
        text_add(out, "(%s) / %d", index.bytes, access->width / tile->element);
    else
        text_add(out, "%s", index.bytes);
    text_free(&index);
}

static void add_run_command(Text *out, const Tile *tile, const Search *search) {
    text_add(out, "\nTo measure each access's worst step, before and after:\n\n    smembench run");
    for (size_t i = 0; i < tile->access_count; i++) {
        const TileAccess *access = &tile->accesses[i];
        const TileLayout *best = &search->candidates[0].layout;
        text_add(out, " \\\n      pattern op=%s width=%d index='", op_names[access->op],
                 access->width);
        add_pattern_index(out, tile, &search->plain, access, worst_step(tile, &search->plain, i));
        text_add(out, ", ");
        add_pattern_index(out, tile, best, access, worst_step(tile, best, i));
        text_add(out, "'");
    }
    text_add(out, "\n");
}

static void print_advice(const Tile *tile, const Search *search) {
    static const char *const types[] = {"unsigned char", "half", "float", "double", "float4"};
    const Candidate *best = &search->candidates[0];
    const TileLayout *layout = &best->layout;
    Text out = {0};
    if (best->wavefronts > search->ideal)
        text_add(&out,
                 "\nNo layout that was tried reaches the ideal of %" PRId64
                 " wavefronts; the best takes %" PRId64 ":\n\n",
                 search->ideal, best->wavefronts);
    else
        text_add(&out, "\nThis layout reaches the ideal:\n\n");
    text_add(&out,
             "    __shared__ __align__(16) %s tile[%d * %d];\n    __device__ inline int "
             "tile_index(int row, int col) { return ",
             types[__builtin_ctz((unsigned)tile->element)], tile->rows, layout->pitch);
    layout_add_expression(&out, layout);
    text_add(&out, "; }\n");
    if (tile->rows * layout->pitch * tile->element > DEFAULT_SHARED_BYTES)
        text_add(&out, "\nAt over 48 KiB the array must be dynamic, with opt-in; 'smembench "
                       "layout' prints that code.\n");
    if (layout->bits)
        text_add(&out,
                 "\nIn CuTe: composition(Swizzle<%d,%d,%d>{}, Layout<Shape<Int<%d>,Int<%d>>, "
                 "Stride<Int<%d>,Int<1>>>{})\n",
                 layout->bits, layout->base, layout->shift, tile->rows, tile->cols, layout->pitch);
    add_run_command(&out, tile, search);
    print_text(&out);
}

static ExitStatus fix(const Arguments *arguments, Error *error) {
    const Strings *accesses = &arguments->values[ACCESS];
    Format format = FORMAT_TABLE;
    int64_t element = 0;
    int64_t steps = 1;
    Tile tile = {0};
    Search search;
    bool ok = option_required(arguments, TILE, error) &&
              option_required(arguments, ELEMENT, error) &&
              option_required(arguments, ACCESS, error) &&
              option_number(arguments, ELEMENT, 1, 16, &element, error) &&
              option_number(arguments, STEPS, 1, MAX_STEPS, &steps, error) &&
              option_format(arguments, FORMAT, FORMAT_JSON, &format, error) &&
              tile_start(&tile, option_text(arguments, TILE), (int)element, (int)steps, error);
    for (size_t i = 0; ok && i < accesses->count; i++)
        ok = tile_add_access(&tile, accesses->items[i], error);
    ok = ok && search_layouts(&tile, &search, error);
    if (ok) {
        Table table = list_candidates(&tile, &search);
        print_table(&table, format);
        if (format == FORMAT_TABLE)
            print_advice(&tile, &search);
        else if (search.candidates[0].wavefronts > search.ideal)
            say("no layout that was tried reaches the ideal");
    }
    tile_free(&tile);
    return ok ? EXIT_DONE : EXIT_USAGE;
}

const Command fix_command = {
    .name = "fix",
    .usage =
        "--tile ROWSxCOLS --element BYTES --access 'OP[/BYTES]:ROW_EXPR,COL_EXPR'... [--steps N]",
    .summary = "Find the padding or swizzle with the fewest conflicts. Needs no GPU.",
    .options = options,
    .run = fix,
};
