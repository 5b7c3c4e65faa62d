#include "harness/model/reasons.h"

// As "lanes 0-3, 8".
static void add_lanes(Text *out, uint32_t lanes) {
    text_add(out, lanes & (lanes - 1) ? "lanes " : "lane ");
    const char *separator = "";
    for (int first = 0, end = 0; first < LANES; first = end + 1) {
        for (end = first; end < LANES && lanes >> end & 1;)
            end++;
        if (end == first)
            continue;
        text_add(out, "%s%d", separator, first);
        if (end > first + 1)
            text_add(out, "-%d", end - 1);
        separator = ", ";
    }
}

static void add_grouping(Text *out, const Request *request, const Cost *cost) {
    if (op_matrices(request->op)) {
        text_add(out, "Each 8x8 matrix is served by itself: 8 lanes give its rows of 16 bytes, and "
                      "matrices never merge.\n");
        return;
    }
    if (request->width <= BANK_BYTES) {
        text_add(out, "At this width the whole warp is served as one group.\n");
        return;
    }
    text_add(out, "%d-byte accesses are served in groups of %d consecutive lanes", request->width,
             BANKS * BANK_BYTES / request->width);
    if (cost->pairing) {
        text_add(out,
                 ", but these loads merge into groups of %d: each active lane l has the address of "
                 "lane l^%d, or that lane is inactive.\n",
                 cost->group_lanes, cost->pairing);
    } else if (request->op == OP_LOAD) {
        const int near = unpaired_lane(request, 1);
        const int far = unpaired_lane(request, 2);
        text_add(out,
                 ". They do not merge: that needs every lane l to share an address with lane l^1, "
                 "or every one with lane l^2, "
                 "and lanes %d and %d differ, as do lanes %d and %d.\n",
                 near, near ^ 1, far, far ^ 2);
    } else {
        text_add(out, ". Stores never merge, even where lanes share an address.\n");
    }
}

static void add_worst_bank(Text *out, const Request *request, const int *wavefronts, int first,
                           int count) {
    int earliest = LANES;
    int worst = -1;
    for (int lane = first; lane < first + count; lane++)
        if (wavefronts[lane] != INACTIVE) {
            earliest = wavefronts[lane] < earliest ? wavefronts[lane] : earliest;
            worst = worst < 0 || wavefronts[lane] > wavefronts[worst] ? lane : worst;
        }
    if (worst < 0 || wavefronts[worst] == earliest)
        return;
    const int bank = bank_of(request->offsets[worst]);
    const int turns = wavefronts[worst] - earliest + 1;
    uint32_t lanes = 0;
    for (int lane = first; lane < first + count; lane++)
        if (wavefronts[lane] != INACTIVE && bank_of(request->offsets[lane]) == bank)
            lanes |= 1U << lane;
    if (request->width > BANK_BYTES)
        text_add(out, "In banks %d-%d, ", bank, bank + request->width / BANK_BYTES - 1);
    else
        text_add(out, "In bank %d, ", bank);
    add_lanes(out, lanes);
    if (request->op == OP_ADD)
        text_add(out, " collide: adds of a run-time value take turns even on one address");
    else
        text_add(out, " collide: they need %d different words from one bank", turns);
    text_add(out, ", so their group takes %d wavefronts.\n", turns);
}

void add_reasons(Text *out, const Request *request) {
    const Cost cost = request_cost(request);
    int wavefronts[LANES];
    request_schedule(request, wavefronts);
    add_grouping(out, request, &cost);
    for (int group = 0; group < cost.groups; group++)
        add_worst_bank(out, request, wavefronts, group * cost.group_lanes, cost.group_lanes);
    if (!cost.conflicts)
        text_add(out, "No conflict: within a group, no bank is asked for two different words.\n");
    if (cost.cycles > cost.wavefronts)
        text_add(out, "A group with no active lane still takes a cycle.\n");
}
