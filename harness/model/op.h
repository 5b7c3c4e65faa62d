// The one table of operations on shared memory. Device code may include this and call its inline
// functions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define MODEL_INLINE static inline __host__ __device__
#else
#define MODEL_INLINE static inline
#endif

enum { LANES = 32 };

typedef enum {
    OP_KIND_LOAD,
    OP_KIND_STORE,
    OP_KIND_ATOMIC,
    OP_KIND_COPY,  // from global memory
    OP_KIND_OTHER, // no rule gives its cost
} OpKind;

// A row has the enumerator, the name, the kind, the narrowest and the widest access in bytes per
// lane, the 8x8 matrices that it moves, whether it transposes them, and the first architecture.
// clang-format off
#define MEASURED_OPS(ROW) /* `run pattern` has a kernel for each of these. */                      \
    ROW(LOAD,              "load",              LOAD,    1, 16, 0, false,  0)                      \
    ROW(STORE,             "store",             STORE,   1, 16, 0, false,  0)                      \
    ROW(ADD,               "add",               ATOMIC,  4,  4, 0, false,  0)                      \
    ROW(INC,               "inc",               ATOMIC,  4,  4, 0, false,  0)                      \
    ROW(LDMATRIX_X1,       "ldmatrix.x1",       LOAD,   16, 16, 1, false, 75)                      \
    ROW(LDMATRIX_X2,       "ldmatrix.x2",       LOAD,   16, 16, 2, false, 75)                      \
    ROW(LDMATRIX_X4,       "ldmatrix.x4",       LOAD,   16, 16, 4, false, 75)                      \
    ROW(STMATRIX_X1,       "stmatrix.x1",       STORE,  16, 16, 1, false, 90)                      \
    ROW(STMATRIX_X2,       "stmatrix.x2",       STORE,  16, 16, 2, false, 90)                      \
    ROW(STMATRIX_X4,       "stmatrix.x4",       STORE,  16, 16, 4, false, 90)                      \
    ROW(LDMATRIX_X1_TRANS, "ldmatrix.x1.trans", LOAD,   16, 16, 1, true,  75)                      \
    ROW(LDMATRIX_X2_TRANS, "ldmatrix.x2.trans", LOAD,   16, 16, 2, true,  75)                      \
    ROW(LDMATRIX_X4_TRANS, "ldmatrix.x4.trans", LOAD,   16, 16, 4, true,  75)                      \
    ROW(STMATRIX_X1_TRANS, "stmatrix.x1.trans", STORE,  16, 16, 1, true,  90)                      \
    ROW(STMATRIX_X2_TRANS, "stmatrix.x2.trans", STORE,  16, 16, 2, true,  90)                      \
    ROW(STMATRIX_X4_TRANS, "stmatrix.x4.trans", STORE,  16, 16, 4, true,  90)                      \
    ROW(EXCH,              "exch",              ATOMIC,  4,  8, 0, false,  0)                      \
    ROW(CAS,               "cas",               ATOMIC,  4,  8, 0, false,  0)                      \
    ROW(CP_ASYNC_CA,       "cp.async.ca",       COPY,    4, 16, 0, false, 80)                      \
    ROW(CP_ASYNC_CG,       "cp.async.cg",       COPY,   16, 16, 0, false, 80)

#define OTHER_OPS(ROW)                                                                             \
    ROW(MIN,                "min",                         ATOMIC, 4, 4, 0, false,   0)            \
    ROW(MAX,                "max",                         ATOMIC, 4, 4, 0, false,   0)            \
    ROW(AND,                "and",                         ATOMIC, 4, 4, 0, false,   0)            \
    ROW(OR,                 "or",                          ATOMIC, 4, 4, 0, false,   0)            \
    ROW(XOR,                "xor",                         ATOMIC, 4, 4, 0, false,   0)            \
    ROW(INC_WRAP,           "inc.wrap",                    ATOMIC, 4, 4, 0, false,   0)            \
    ROW(DEC_WRAP,           "dec.wrap",                    ATOMIC, 4, 4, 0, false,   0)            \
    ROW(OTHER_LDMATRIX,     "ldmatrix",                    OTHER,  0, 0, 0, false,   0)            \
    ROW(OTHER_STMATRIX,     "stmatrix",                    OTHER,  0, 0, 0, false,   0)            \
    ROW(OTHER_ATOMIC,       "atomic",                      OTHER,  0, 0, 0, false,   0)            \
    ROW(CP_ASYNC_ZFILL,     "cp.async.cg.zfill",           OTHER,  0, 0, 0, false,  80)            \
    ROW(MBARRIER,           "mbarrier",                    OTHER,  0, 0, 0, false,  80)            \
    ROW(WGMMA,              "wgmma",                       OTHER,  0, 0, 0, false,  90)            \
    ROW(BULK_COPY,          "cp.async.bulk",               OTHER,  0, 0, 0, false,  90)            \
    ROW(BULK_REDUCE,        "cp.reduce.async.bulk",        OTHER,  0, 0, 0, false,  90)            \
    ROW(TENSOR_COPY,        "cp.async.bulk.tensor",        OTHER,  0, 0, 0, false,  90)            \
    ROW(TENSOR_REDUCE,      "cp.reduce.async.bulk.tensor", OTHER,  0, 0, 0, false,  90)            \
    ROW(ST_ASYNC,           "st.async",                    OTHER,  0, 0, 0, false,  90)            \
    ROW(RED_ASYNC,          "red.async",                   OTHER,  0, 0, 0, false,  90)            \
    ROW(ST_BULK,            "st.bulk",                     OTHER,  0, 0, 0, false, 100)            \
    ROW(TCGEN05_CP,         "tcgen05.cp",                  OTHER,  0, 0, 0, false, 100)            \
    ROW(TCGEN05_MMA,        "tcgen05.mma",                 OTHER,  0, 0, 0, false, 100)            \
    ROW(UNKNOWN,            "unknown",                     OTHER,  0, 0, 0, false,   0)
// clang-format on

#define ALL_OPS(ROW) MEASURED_OPS(ROW) OTHER_OPS(ROW)

#define OP_ENUMERATOR(id, ...) OP_##id,
typedef enum { ALL_OPS(OP_ENUMERATOR) OP_COUNT } Op;

// Both end with NULL, and an Op is its place in them.
extern const char *const op_names[], *const measured_op_names[];

// Device code cannot read a table in host memory, so these two columns become constants with a bit
// for each operation.
#define OP_BIT_IF_KIND(id, name, kind, ...) | (uint64_t)(OP_KIND_##kind == wanted) << OP_##id
#define OP_BIT_IF_MOVES(id, name, kind, narrowest, widest, matrices, ...)                          \
    | (uint64_t)((matrices) == wanted) << OP_##id

MODEL_INLINE bool op_is(Op op, OpKind wanted) {
    return (0 ALL_OPS(OP_BIT_IF_KIND)) >> op & 1;
}

MODEL_INLINE bool op_moves(Op op, int wanted) {
    return (0 ALL_OPS(OP_BIT_IF_MOVES)) >> op & 1;
}

// The 8x8 matrices that the operation moves; 0 for the others.
MODEL_INLINE int op_matrices(Op op) {
    return op_moves(op, 1) + 2 * op_moves(op, 2) + 4 * op_moves(op, 4);
}

// The lanes that supply an address.
MODEL_INLINE int op_lanes(Op op) {
    return op_matrices(op) ? 8 * op_matrices(op) : LANES;
}

// Whether it only reads: a load or an ldmatrix.
MODEL_INLINE bool op_loads(Op op) {
    return op_is(op, OP_KIND_LOAD);
}

// Whether it is a cp.async from global memory.
MODEL_INLINE bool op_copies(Op op) {
    return op_is(op, OP_KIND_COPY);
}

// Whether it is a cp.async.cg, with or without zero filling.
MODEL_INLINE bool op_bypasses_l1(Op op) {
    return op == OP_CP_ASYNC_CG || op == OP_CP_ASYNC_ZFILL;
}

// OP_UNKNOWN for a name that the table lacks.
Op op_named(const char *name);
// What `run pattern` measures in its place: `add` for the other native atomics, which the rule
// does not tell from it.
Op op_measured_as(Op op);
bool op_transposes(Op op);
// 16 for the operations that have no other width; else 0.
int op_fixed_width(Op op);
// Why the operation cannot have this width, or NULL.
const char *op_width_problem(Op op, int64_t width);
// The first architecture that has the operation, such as 75 for ldmatrix; 0 if all have it.
int op_first_arch(Op op);
