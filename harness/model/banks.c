#include "harness/model/banks.h"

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
    if (width < 1 || width > 16 || (width & (width - 1)))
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

// Accesses are aligned, so two lanes that overlap start in the same word.
static bool rides_along(const Request *request, int first, int lane) {
    if (request->op == OP_ADD)
        return false;
    for (int earlier = first; earlier < lane; earlier++)
        if (request->offsets[earlier] != INACTIVE &&
            request->offsets[earlier] / BANK_BYTES == request->offsets[lane] / BANK_BYTES)
            return true;
    return false;
}

static int first_bank(int32_t offset) {
    return offset / BANK_BYTES % BANKS;
}

int bank_turns(const Request *request, int first, int count, int bank, uint32_t *lanes) {
    const int words = (request->width + BANK_BYTES - 1) / BANK_BYTES;
    int turns = 0;
    *lanes = 0;
    for (int lane = first; lane < first + count; lane++) {
        const int32_t offset = request->offsets[lane];
        if (offset != INACTIVE && first_bank(offset) / words == bank / words) {
            *lanes |= 1U << lane;
            turns += !rides_along(request, first, lane);
        }
    }
    return turns;
}

static int group_wavefronts(const Request *request, int first, int count) {
    int turns[BANKS] = {0};
    int most = 0;
    for (int lane = first; lane < first + count; lane++) {
        if (request->offsets[lane] == INACTIVE)
            continue;
        int *bank = &turns[first_bank(request->offsets[lane])];
        *bank += *bank == 0 || !rides_along(request, first, lane);
        most = *bank > most ? *bank : most;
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
    for (int group = 0; group < cost.groups; group++) {
        const int turns = group_wavefronts(request, group * cost.group_lanes, cost.group_lanes);
        cost.wavefronts += turns;
        cost.conflicts += turns > 1 ? turns - 1 : 0;
    }
    cost.cycles = cost.wavefronts > cost.groups ? cost.wavefronts : cost.groups;
    return cost;
}
