#include "harness/model/tile.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/model/expression.h"
#include "harness/model/request_input.h"

#include <stdlib.h>
#include <string.h>

bool tile_start(Tile *tile, const char *shape, int element, int steps, Error *error) {
    *tile = (Tile){.element = element, .steps = steps, .granule = 1};
    char *copy = copy_string(shape);
    char *cols_text = copy;
    char *rows_text = strsep(&cols_text, "xX");
    int64_t rows = 0;
    int64_t cols = 0;
    const bool ok = (cols_text || FAIL(error, "write it as ROWSxCOLS, such as 32x32")) &&
                    parse_size(trim(rows_text), 1, MAX_SHARED_BYTES, &rows, error) &&
                    parse_size(trim(cols_text), 1, MAX_SHARED_BYTES, &cols, error);
    free(copy);
    tile->rows = (int)rows;
    tile->cols = (int)cols;
    if (!ok)
        return FAIL_IN(error, "the tile '%.40s'", shape);
    if (op_width_problem(OP_LOAD, element))
        return FAIL(error, "an element is 1, 2, 4, 8 or 16 bytes, not %d", element);
    return rows * cols * element <= MAX_SHARED_BYTES ||
           FAIL(error, "the tile has %lld bytes, past the %d that a block can have on any GPU",
                (long long)(rows * cols * element), MAX_SHARED_BYTES);
}

static bool parse_access(const Tile *tile, char *text, TileAccess *access, Error *error) {
    char *width = strsep(&text, ":");
    char *row = strsep(&text, ",");
    if (!text)
        return FAIL(error, "write it as OP[/BYTES]:ROW_EXPR,COL_EXPR, such as load:lane,i");
    const char *op = trim(strsep(&width, "/"));
    const Word usual = format_size(names_matrix_op(op) ? 16 : tile->element);
    Request request;
    if (!request_start(&request, op, width ? trim(width) : usual.text, error))
        return false;
    if (request.width < tile->element)
        return FAIL(
            error,
            "an access of %d bytes is narrower than an element; give the tile in smaller elements",
            request.width);
    *access =
        (TileAccess){request.op, request.width, copy_string(trim(row)), copy_string(trim(text))};
    return true;
}

static bool evaluate_within(const Expression *expression, const char *what, int limit, int span,
                            int lane, int step, int32_t *result, Error *error) {
    Wide value = 0;
    if (!expression_evaluate(expression, lane, step, &value, error))
        return FAIL_IN(error, "lane %d, i=%d", lane, step);
    *result = (int32_t)value;
    if (value < 0 || value + span > limit)
        error_set(error, "the access at %s %.0f %s the tile, which has %d", what, (double)value,
                  value < 0 ? "is negative, outside" : "reaches outside", limit);
    else if (value % span)
        error_set(error, "%s %d is misaligned for an access of %d elements", what, (int)value,
                  span);
    else
        return true;
    expression_blame(expression, error);
    return FAIL_IN(error, "lane %d, i=%d", lane, step);
}

static bool add_requests(Tile *tile, const TileAccess *access, Error *error) {
    const int span = access->width / tile->element;
    Expression row = {0};
    Expression col = {0};
    bool ok = expression_parse(access->row, NAMES_LANE_AND_STEP, &row, error) &&
              expression_parse(access->col, NAMES_LANE_AND_STEP, &col, error);
    for (int step = 0; ok && step < tile->steps; step++) {
        TileRequest request = {access->op, access->width, 1};
        for (int lane = 0; ok && lane < op_lanes(access->op); lane++)
            ok = evaluate_within(&row, "row", tile->rows, 1, lane, step, &request.rows[lane],
                                 error) &&
                 evaluate_within(&col, "column", tile->cols, span, lane, step, &request.cols[lane],
                                 error);
        APPEND(tile->requests, tile->request_count, request);
    }
    tile->granule = (int)max64(tile->granule, span);
    expression_free(&row);
    expression_free(&col);
    return ok;
}

bool tile_add_access(Tile *tile, const char *text, Error *error) {
    if (tile->access_count == MAX_ACCESSES)
        return FAIL(error, "more than the limit of %d accesses", MAX_ACCESSES);
    char *copy = copy_string(text);
    const bool ok = parse_access(tile, copy, &tile->accesses[tile->access_count], error) &&
                    add_requests(tile, &tile->accesses[tile->access_count++], error);
    free(copy);
    return ok || FAIL_IN(error, "the access '%.80s'", text);
}

void tile_free(Tile *tile) {
    for (size_t i = 0; i < tile->access_count; i++) {
        free(tile->accesses[i].row);
        free(tile->accesses[i].col);
    }
    free(tile->requests);
    *tile = (Tile){0};
}
