// What one warp's shared-memory request costs. docs/model.md states the rule.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The most shared memory that a block has on any GPU.
enum { MAX_SHARED_BYTES = 227 << 10 };
enum { LANES = 32, BANKS = 32, BANK_BYTES = 4, INACTIVE = -1 };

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
} Op;

extern const char *const op_names[];

typedef struct {
    Op op;
    int width;              // bytes a lane
    int32_t offsets[LANES]; // bytes, or INACTIVE, as all from op_lanes on are
} Request;

typedef struct {
    int wavefronts;
    int conflicts; // wavefronts beyond one for each group that has an active lane
    int cycles;    // with the pipe full
    int group_lanes, groups;
    int pairing; // 1 or 2 if a wide load merged because lane l matches lane l^pairing, else 0
} Cost;

// The 8x8 matrices that the operation moves; 0 for the others.
int op_matrices(Op op);
// The lanes that supply an address.
int op_lanes(Op op);
// Why no GPU has this operation at this width, or NULL.
const char *op_width_problem(Op op, int64_t width);

Cost request_cost(const Request *request);
// The wavefront, counted from 0, that serves each lane; INACTIVE for the others.
void request_schedule(const Request *request, int wavefronts[LANES]);
int bank_of(int32_t offset);
// The first lane whose partner l^distance is active at another address, or -1.
int unpaired_lane(const Request *request, int distance);
