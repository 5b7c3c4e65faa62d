// The operations on shared memory. Device code may include this and call its inline functions.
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
    OP_LOAD,
    OP_STORE,
    OP_ADD,
    OP_INC,
    OP_LDMATRIX_X1,
    OP_LDMATRIX_X2,
    OP_LDMATRIX_X4,
    OP_STMATRIX_X1,
    OP_STMATRIX_X2,
    OP_STMATRIX_X4,
    OP_LDMATRIX_X1_TRANS,
    OP_LDMATRIX_X2_TRANS,
    OP_LDMATRIX_X4_TRANS,
    OP_STMATRIX_X1_TRANS,
    OP_STMATRIX_X2_TRANS,
    OP_STMATRIX_X4_TRANS,
    OP_EXCH,
    OP_CAS,
    OP_CP_ASYNC_CA,
    OP_CP_ASYNC_CG,
    OP_COUNT
} Op;

// Ends with NULL.
extern const char *const op_names[];

// The 8x8 matrices that the operation moves; 0 for the others.
MODEL_INLINE int op_matrices(Op op) {
    switch (op) {
    case OP_LDMATRIX_X1:
    case OP_LDMATRIX_X1_TRANS:
    case OP_STMATRIX_X1:
    case OP_STMATRIX_X1_TRANS:
        return 1;
    case OP_LDMATRIX_X2:
    case OP_LDMATRIX_X2_TRANS:
    case OP_STMATRIX_X2:
    case OP_STMATRIX_X2_TRANS:
        return 2;
    case OP_LDMATRIX_X4:
    case OP_LDMATRIX_X4_TRANS:
    case OP_STMATRIX_X4:
    case OP_STMATRIX_X4_TRANS:
        return 4;
    default:
        return 0;
    }
}

// The lanes that supply an address.
MODEL_INLINE int op_lanes(Op op) {
    return op_matrices(op) ? 8 * op_matrices(op) : LANES;
}

// Whether it only reads: a load or an ldmatrix.
MODEL_INLINE bool op_loads(Op op) {
    return op == OP_LOAD || op == OP_LDMATRIX_X1 || op == OP_LDMATRIX_X2 || op == OP_LDMATRIX_X4 ||
           op == OP_LDMATRIX_X1_TRANS || op == OP_LDMATRIX_X2_TRANS || op == OP_LDMATRIX_X4_TRANS;
}

// Whether it is a cp.async from global memory.
MODEL_INLINE bool op_copies(Op op) {
    return op == OP_CP_ASYNC_CA || op == OP_CP_ASYNC_CG;
}

bool op_transposes(Op op);
// 16 for the operations that have no other width; else 0.
int op_fixed_width(Op op);
// Why the operation cannot have this width, or NULL.
const char *op_width_problem(Op op, int64_t width);
// The first architecture that has the operation, such as 75 for ldmatrix; 0 if all have it.
int op_first_arch(Op op);
