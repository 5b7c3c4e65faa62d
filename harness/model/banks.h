// What one warp's shared-memory request costs under a bank rule.
#pragma once

#include "harness/model/rule.h"

// The most shared memory that a block has on any GPU.
enum { MAX_SHARED_BYTES = 227 << 10 };
enum { INACTIVE = -1 };

typedef struct {
    Op op;
    int width;              // bytes per lane
    int32_t offsets[LANES]; // bytes, or INACTIVE, as all from op_lanes on are
} Request;

typedef struct {
    bool known; // false where the rule does not predict the operation; the counts are then 0
    int wavefronts;
    int conflicts; // wavefronts beyond the first turn of each group that has an active lane; for
                   // cp.async.cg, beyond those of a destination that is laid out like the source
    int cycles;    // with the pipe full
    int group_lanes, groups;
    int pairing; // 1 or 2 if a wide load merged because lane l matches lane l^pairing, else 0
} Cost;

// A cp.async is taken to read consecutive global bytes.
Cost predict_cost(const Rule *rule, const Request *request);
// For a cp.async whose active lanes read these global offsets, counted from a multiple of 128.
Cost predict_copy_cost(const Rule *rule, const Request *request, const int32_t sources[LANES]);
// What the cost's wavefronts take at this rule's pace.
int predict_cycles(const Rule *rule, Op op, const Cost *cost);
// The turn, counted from 0, that serves each lane; INACTIVE for the others. A turn takes
// rule_wavefronts_per_turn wavefronts. For cp.async.cg the turns are its fetches.
void predict_turns(const Rule *rule, const Request *request, int turns[LANES]);

int bank_of(int32_t offset);
// The first lane whose partner l^distance is active at another address, or -1.
int unpaired_lane(const Request *request, int distance);
