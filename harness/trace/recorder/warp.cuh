// The bank rule, worked out by the lanes of a request together. harness/model/banks.c is the
// reference. A patch may use votes, shuffles and `match`, but not `redux`.
#pragma once

#include "harness/model/bypass.h"

#define DEVICE static __device__ __forceinline__
#define SPECIAL_REGISTER(name)                                                                     \
    ({                                                                                             \
        uint32_t value;                                                                            \
        asm volatile("mov.u32 %0, %%" name ";" : "=r"(value));                                     \
        value;                                                                                     \
    })

// The lanes that are in this call.
struct Warp {
    uint32_t mask, lane;
    int leader;
};

DEVICE Warp this_warp() {
    const uint32_t mask = __activemask();
    return {mask, SPECIAL_REGISTER("laneid"), __ffs(mask) - 1};
}

DEVICE bool leads(Warp warp) {
    return warp.lane == warp.leader;
}

DEVICE uint32_t from_leader(Warp warp, uint32_t value) {
    return __shfl_sync(warp.mask, value, warp.leader);
}

DEVICE uint32_t lanes_below(Warp warp) {
    return (1U << warp.lane) - 1;
}

DEVICE uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

// The leader gets a hash of every lane's value.
DEVICE uint64_t warp_hash(Warp warp, uint64_t value) {
    uint64_t hash = mix((uint64_t)(warp.lane + 1) << 56 | value);
    // Each lane adds the one that is 1, 2, 4... active lanes above it, until the lowest has all.
    const uint32_t above = warp.mask & ~1U << warp.lane;
    int next = __ffs(above) - 1;
    for (int round = 0; round < 5; round++) {
        const uint64_t other = __shfl_sync(warp.mask, hash, next < 0 ? warp.lane : next);
        const int after = __shfl_sync(warp.mask, next, next < 0 ? warp.lane : next);
        hash += next < 0 ? 0 : other;
        next = after;
    }
    return hash;
}

DEVICE bool pairs_match(Warp warp, uint32_t offset, int distance) {
    const uint32_t partner = __shfl_xor_sync(warp.mask, offset, distance);
    return __all_sync(warp.mask, !(warp.mask >> (warp.lane ^ distance) & 1) || partner == offset);
}

// A mask with one lane for each turn of each group. Lanes that are not `served` take none.
DEVICE uint32_t turn_leaders(Warp warp, bool served, uint32_t offset, int group_lanes,
                             bool share_words) {
    const uint32_t group = warp.lane >> (__ffs(group_lanes) - 1) << 27;
    const uint32_t word = offset / BANK_BYTES;
    const uint32_t below = lanes_below(warp);
    const bool repeats = share_words && __match_any_sync(warp.mask, group | word) & below;
    const bool pays = served && !repeats;
    const uint32_t earlier = __ballot_sync(warp.mask, pays) & below;
    const uint32_t turn = __popc(__match_any_sync(warp.mask, group | word % BANKS) & earlier);
    const bool first = !(__match_any_sync(warp.mask, group | turn) & earlier);
    return __ballot_sync(warp.mask, pays && first);
}

struct WarpCost {
    uint32_t wavefronts, ideal;
};

// `source` is a copy's, from number_source.
DEVICE WarpCost warp_cost(Warp warp, const Rule *rule, Op op, int width, uint32_t offset,
                          bool may_merge, uint32_t source) {
    int group_lanes = rule_group_lanes(rule, op, width);
    if (may_merge && rule_may_merge(rule, op, width) &&
        (pairs_match(warp, offset, 1) || pairs_match(warp, offset, 2)))
        group_lanes *= 2;
    const uint32_t turns = turn_leaders(warp, warp.lane < op_lanes(op), offset, group_lanes,
                                        rule_shares_words(rule, op));
    const uint32_t source_turns =
        op_copies(op) ? turn_leaders(warp, true, source, group_lanes, false) : 0;
    WarpCost cost = {};
    for (int first = 0; first < LANES; first += group_lanes) {
        const uint32_t group = ~0U >> (LANES - group_lanes) << first;
        cost.wavefronts += max(__popc(turns & group), __popc(source_turns & group));
        cost.ideal += (turns & group) != 0;
    }
    return cost;
}

// A copy's global offset, with each line of 128 bytes numbered by the first lane that reads it.
DEVICE uint32_t number_source(Warp warp, uint64_t address) {
    const int first = __ffs(__match_any_sync(warp.mask, address / LINE_BYTES)) - 1;
    return first * LINE_BYTES + address % LINE_BYTES;
}

// The wavefronts of a cp.async.cg. harness/model/bypass.c is the reference.
DEVICE uint32_t count_fetches(Warp warp, uint32_t source, uint32_t offset) {
    const uint32_t below = lanes_below(warp);
    const uint32_t kept = __ballot_sync(warp.mask, !(__match_any_sync(warp.mask, offset) & below));
    const bool upper = source & CHUNK_BYTES;
    const uint32_t uppers = __ballot_sync(warp.mask, upper);
    const uint32_t in_sector =
        __match_any_sync(warp.mask, source / SECTOR_BYTES) &
        __match_any_sync(warp.mask, (offset ^ (source & CHUNK_BYTES)) / CHUNK_BYTES);
    const int shape = bypass_shape(source, offset, in_sector & kept & (upper ? ~uppers : uppers));
    const uint32_t peers = __match_any_sync(warp.mask, source / LINE_BYTES << 4 | shape) &
                           __match_any_sync(warp.mask, offset / LINE_BYTES) & kept;
    // One fetch cannot take a chunk to two places.
    const uint32_t use = __popc(__match_any_sync(warp.mask, source) & peers & below);
    const bool first = !(__match_any_sync(warp.mask, use) & peers & below);
    return __popc(__ballot_sync(warp.mask, first) & kept);
}

// The ideal is a destination that is laid out like the source.
DEVICE WarpCost bypass_cost(Warp warp, uint32_t source, uint32_t offset) {
    const uint32_t wavefronts = count_fetches(warp, source, offset);
    return {wavefronts, min(wavefronts, count_fetches(warp, source, source))};
}
