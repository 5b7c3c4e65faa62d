#include "harness/model/op.h"

#include "harness/base/number.h"

#include <stddef.h>
#include <string.h>

const char *const op_names[] = {
    [OP_LOAD] = "load",
    [OP_STORE] = "store",
    [OP_ADD] = "add",
    [OP_INC] = "inc",
    [OP_LDMATRIX_X1] = "ldmatrix.x1",
    [OP_LDMATRIX_X2] = "ldmatrix.x2",
    [OP_LDMATRIX_X4] = "ldmatrix.x4",
    [OP_STMATRIX_X1] = "stmatrix.x1",
    [OP_STMATRIX_X2] = "stmatrix.x2",
    [OP_STMATRIX_X4] = "stmatrix.x4",
    [OP_LDMATRIX_X1_TRANS] = "ldmatrix.x1.trans",
    [OP_LDMATRIX_X2_TRANS] = "ldmatrix.x2.trans",
    [OP_LDMATRIX_X4_TRANS] = "ldmatrix.x4.trans",
    [OP_STMATRIX_X1_TRANS] = "stmatrix.x1.trans",
    [OP_STMATRIX_X2_TRANS] = "stmatrix.x2.trans",
    [OP_STMATRIX_X4_TRANS] = "stmatrix.x4.trans",
    [OP_EXCH] = "exch",
    [OP_CAS] = "cas",
    [OP_CP_ASYNC_CA] = "cp.async.ca",
    [OP_CP_ASYNC_CG] = "cp.async.cg",
    [OP_COUNT] = NULL,
};

bool op_transposes(Op op) {
    return strstr(op_names[op], ".trans") != NULL;
}

int op_fixed_width(Op op) {
    return op_matrices(op) || op == OP_CP_ASYNC_CG ? 16 : 0;
}

const char *op_width_problem(Op op, int64_t width) {
    if (!is_power_of_two(width) || width > 16)
        return "an access is 1, 2, 4, 8 or 16 bytes wide";
    if (op_matrices(op) && width != 16)
        return "ldmatrix and stmatrix move rows of 16 bytes, so their width is 16";
    if ((op == OP_ADD || op == OP_INC) && width != 4)
        return "shared memory has a native atomic add only at width 4";
    if ((op == OP_EXCH || op == OP_CAS) && width != 4 && width != 8)
        return "exch and cas are modelled at widths 4 and 8 only";
    if (op == OP_CP_ASYNC_CA && width < 4)
        return "cp.async.ca copies 4, 8 or 16 bytes per lane";
    if (op == OP_CP_ASYNC_CG && width != 16)
        return "cp.async.cg copies 16 bytes per lane";
    return NULL;
}

int op_first_arch(Op op) {
    if (op_matrices(op))
        return op_loads(op) ? 75 : 90;
    return op_copies(op) ? 80 : 0;
}
