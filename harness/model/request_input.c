#include "harness/model/request_input.h"

#include "harness/base/number.h"
#include "harness/model/expression.h"

#include <stdlib.h>
#include <string.h>

bool names_matrix_op(const char *op) {
    return find_word(op_names, op) >= OP_LDMATRIX_X1;
}

bool request_start(Request *request, const char *op, const char *width, Error *error) {
    int choice = 0;
    int64_t bytes = 0;
    if (!choose_word(op_names, op, "op", &choice, error))
        return false;
    if (!parse_size(width, 1, 16, &bytes, error))
        return FAIL_IN(error, "width");
    *request = (Request){(Op)choice, (int)bytes};
    const char *problem = op_width_problem(request->op, bytes);
    return !problem || FAIL(error, "width %s: %s", width, problem);
}

static bool place_lane(Request *request, int lane, Wide offset, Error *error) {
    if (offset < 0)
        return FAIL(error, "lane %d: the address %.0f is negative", lane, (double)offset);
    if (offset > MAX_SHARED_BYTES - request->width)
        return FAIL(
            error,
            "lane %d: the address %.0f is past the %d bytes that a block can have on any GPU", lane,
            (double)offset, MAX_SHARED_BYTES);
    if (offset % request->width)
        return FAIL(error, "lane %d: the address %d is misaligned for width %d", lane, (int)offset,
                    request->width);
    request->offsets[lane] = (int32_t)offset;
    return true;
}

static bool check_active_lanes(const Request *request, Error *error) {
    bool any = false;
    for (int lane = 0; lane < op_lanes(request->op); lane++) {
        if (op_matrices(request->op) && request->offsets[lane] == INACTIVE)
            return FAIL(error,
                        "lane %d is inactive, and %s needs an address from each of lanes 0 to %d",
                        lane, op_names[request->op], op_lanes(request->op) - 1);
        any |= request->offsets[lane] != INACTIVE;
    }
    return any || FAIL(error, "no lane is active");
}

static bool evaluate_lane(Request *request, int lane, const Expression *index,
                          const Expression *active, Error *error) {
    Wide value = 0;
    request->offsets[lane] = INACTIVE;
    if (lane >= op_lanes(request->op))
        return true;
    if (!expression_evaluate(active, lane, 0, &value, error))
        return FAIL_IN(error, "active: lane %d", lane);
    if (!value)
        return true;
    if (!expression_evaluate(index, lane, 0, &value, error))
        return FAIL_IN(error, "index: lane %d", lane);
    if (place_lane(request, lane, value * request->width, error))
        return true;
    expression_blame(index, error);
    return FAIL_IN(error, "index");
}

bool request_from_index(Request *request, const char *index, const char *active, Error *error) {
    Expression where = {0};
    Expression whether = {0};
    bool ok = (expression_parse(index, NAMES_LANE, &where, error) || FAIL_IN(error, "index")) &&
              (expression_parse(active, NAMES_LANE, &whether, error) || FAIL_IN(error, "active"));
    for (int lane = 0; ok && lane < LANES; lane++)
        ok = evaluate_lane(request, lane, &where, &whether, error);
    expression_free(&where);
    expression_free(&whether);
    return ok && check_active_lanes(request, error);
}

static bool take_offset(Request *request, int lane, const char *word, size_t length, Error *error) {
    if (length == 1 && *word == '-')
        return true;
    // Not base 0: a dump padded with zeros is decimal, not octal.
    char *end = NULL;
    const long long offset =
        strtoll(word, &end, memchr(word, 'x', length) || memchr(word, 'X', length) ? 16 : 10);
    if (end != word + length)
        return FAIL(error, "lane %d: '%.*s' is not a byte offset or '-'", lane,
                    length < 40 ? (int)length : 40, word);
    return lane >= op_lanes(request->op) || place_lane(request, lane, offset, error);
}

bool request_from_offsets(Request *request, const char *text, Error *error) {
    static const char separators[] = " \t\n\v\f,;[]{}()\"#";
    int count = 0;
    for (int lane = 0; lane < LANES; lane++)
        request->offsets[lane] = INACTIVE;
    while (*text) {
        const size_t length = strcspn(text, *text == '#' ? "\n" : separators);
        if (length && *text != '#' && count++ < LANES &&
            !take_offset(request, count - 1, text, length, error))
            return false;
        text += length ? length : 1;
    }
    if (count != LANES && count != op_lanes(request->op))
        return FAIL(error,
                    "there are %d offsets, and a warp has %d lanes; write '-' for an inactive one",
                    count, LANES);
    return check_active_lanes(request, error);
}
