#include "harness/model/banks.h"

#include "harness/base/number.h"

#include <stddef.h>

const char *const op_names[] = {"load",        "store",       "add",         "inc",
                                "ldmatrix.x1", "ldmatrix.x2", "ldmatrix.x4", "stmatrix.x1",
                                "stmatrix.x2", "stmatrix.x4", NULL};

int op_matrices(Op op) {
    return op < OP_LDMATRIX_X1 ? 0 : 1 << (op - OP_LDMATRIX_X1) % 3;
}

int op_lanes(Op op) {
    return op_matrices(op) ? 8 * op_matrices(op) : LANES;
}

const char *op_width_problem(Op op, int64_t width) {
    if (!is_power_of_two(width) || width > 16)
        return "an access is 1, 2, 4, 8 or 16 bytes wide";
    if (op_matrices(op) && width != 16)
        return "ldmatrix and stmatrix move rows of 16 bytes, so their width is 16";
    if ((op == OP_ADD || op == OP_INC) && width != 4)
        return "shared memory has a native atomic add only at width 4";
    return NULL;
}

int unpaired_lane(const Request *request, int distance) {
    for (int lane = 0; lane < LANES; lane++) {
        const int32_t own = request->offsets[lane];
        const int32_t partner = request->offsets[lane ^ distance];
        if (own != INACTIVE && partner != INACTIVE && own != partner)
            return lane;
    }
    return -1;
}

int bank_of(int32_t offset) {
    return offset / BANK_BYTES % BANKS;
}

// Gives each lane of one group its turn, and returns how many there are. Accesses are aligned, so
// two lanes that overlap start in the same word.
static int take_turns(const Request *request, int first, int count, int *turns) {
    int32_t words[BANKS][LANES];
    int taken[BANKS] = {0};
    int most = 0;
    for (int lane = first; lane < first + count; lane++) {
        turns[lane] = INACTIVE;
        if (request->offsets[lane] == INACTIVE)
            continue;
        const int32_t word = request->offsets[lane] / BANK_BYTES;
        const int bank = bank_of(request->offsets[lane]);
        // Lanes share a word for free, unless each adds its own value to it.
        int turn = request->op == OP_ADD ? taken[bank] : 0;
        while (turn < taken[bank] && words[bank][turn] != word)
            turn++;
        if (turn == taken[bank])
            words[bank][taken[bank]++] = word;
        turns[lane] = turn;
        most = taken[bank] > most ? taken[bank] : most;
    }
    return most;
}

Cost request_cost(const Request *request) {
    const bool wide = request->width > BANK_BYTES;
    Cost cost = {.group_lanes = wide ? BANKS * BANK_BYTES / request->width : LANES};
    for (int distance = 1; distance <= 2 && !cost.pairing; distance++)
        if (wide && request->op == OP_LOAD && unpaired_lane(request, distance) < 0)
            cost.pairing = distance;
    if (cost.pairing)
        cost.group_lanes *= 2;
    cost.groups = op_lanes(request->op) / cost.group_lanes;
    int lane_turns[LANES];
    for (int group = 0; group < cost.groups; group++) {
        const int turns =
            take_turns(request, group * cost.group_lanes, cost.group_lanes, lane_turns);
        cost.wavefronts += turns;
        cost.conflicts += turns > 1 ? turns - 1 : 0;
    }
    cost.cycles = cost.wavefronts > cost.groups ? cost.wavefronts : cost.groups;
    return cost;
}

void request_schedule(const Request *request, int wavefronts[LANES]) {
    const int group_lanes = request_cost(request).group_lanes;
    int earlier = 0;
    for (int first = 0; first < LANES; first += group_lanes) {
        const int turns = take_turns(request, first, group_lanes, wavefronts);
        for (int lane = first; lane < first + group_lanes; lane++)
            wavefronts[lane] += wavefronts[lane] == INACTIVE ? 0 : earlier;
        earlier += turns;
    }
}
