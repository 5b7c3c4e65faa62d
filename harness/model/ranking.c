#include "harness/model/ranking.h"

#include "harness/base/number.h"
#include "harness/model/compiled.h"
#include "harness/model/tile_text.h"

bool choice_fits(const Choice *choice) {
    return choice->blocks && !choice->needs_opt_in;
}

static bool is_better(const Choice *a, const Choice *b) {
    if (!a->blocks != !b->blocks)
        return a->blocks > 0;
    if (a->needs_opt_in != b->needs_opt_in)
        return b->needs_opt_in;
    if (a->compiled_wavefronts != b->compiled_wavefronts)
        return a->compiled_wavefronts < b->compiled_wavefronts;
    if (a->fetches != b->fetches)
        return a->fetches < b->fetches;
    if (a->is_plain != b->is_plain)
        return a->is_plain;
    if (a->ranked_blocks != b->ranked_blocks)
        return a->ranked_blocks > b->ranked_blocks;
    if (a->unrolled_wavefronts != b->unrolled_wavefronts)
        return a->unrolled_wavefronts < b->unrolled_wavefronts;
    if (a->addresses != b->addresses)
        return a->addresses < b->addresses;
    if (a->operations != b->operations)
        return a->operations < b->operations;
    return a->extra_bytes < b->extra_bytes;
}

static void insert(Ranking *ranking, Choice choice) {
    size_t place = ranking->count++;
    for (; place > 0 && is_better(&choice, &ranking->choices[place - 1]); place--)
        ranking->choices[place] = ranking->choices[place - 1];
    ranking->choices[place] = choice;
}

// Whether the wavefronts that it saves over `other` outweigh what it adds. An SM issues four
// instructions in the clock that a wavefront takes. A fetch weighs more than a wavefront, since a
// split sector is read from the L2 twice: in matrix products, padding that traded one for two ran a
// sixth slower, and padding that traded one for four and a half a sixth faster.
static bool pays(const Choice *choice, const Choice *other) {
    enum { INSTRUCTIONS_PER_WAVEFRONT = 4, WAVEFRONTS_PER_FETCH = 3 };
    return other->compiled_wavefronts - choice->compiled_wavefronts >
           (choice->instructions - other->instructions) / INSTRUCTIONS_PER_WAVEFRONT +
               (choice->fetches - other->fetches) * WAVEFRONTS_PER_FETCH;
}

// In a matrix product, a swizzle with 32 addresses per thread ran a fifth slower than a padding
// with as many wavefronts. So one with many addresses has to save more than a tenth.
static bool beats_longer_rows(const Choice *choice, const Choice *linear) {
    enum { MANY_ADDRESSES = 8 };
    if (choice->fetches < linear->fetches || choice->ranked_blocks > linear->ranked_blocks)
        return true;
    return pays(choice, linear) &&
           (choice->addresses < linear->addresses + MANY_ADDRESSES ||
            10 * choice->compiled_wavefronts < 9 * linear->compiled_wavefronts);
}

static bool is_usable(const Choice *choice, const Choice *plain) {
    return choice == plain || ((choice_fits(choice) || !choice_fits(plain)) && pays(choice, plain));
}

// It ends at the plain tile, if not before.
static const Choice *find_best_linear(const Ranking *ranking) {
    const Choice *linear = ranking->choices;
    while (!layout_is_linear(&linear->layout) || !is_usable(linear, ranking->plain))
        linear++;
    return linear;
}

static const Choice *find_best(const Ranking *ranking) {
    const Choice *linear = ranking->best_linear;
    const Choice *best = ranking->choices;
    while (best != linear && !(is_usable(best, ranking->plain) && beats_longer_rows(best, linear)))
        best++;
    return best;
}

static void pick_bests(Ranking *ranking) {
    const Choice *first = ranking->choices;
    const Choice *end = first + ranking->count;
    for (ranking->plain = first; !ranking->plain->is_plain;)
        ranking->plain++;
    const Choice *plain = ranking->plain;
    ranking->best_linear = find_best_linear(ranking);
    const Choice *best = ranking->best = find_best(ranking);
    int64_t fewest = best->unrolled_wavefronts;
    for (const Choice *choice = first; choice < end; choice++) {
        const bool improves = choice->compiled_wavefronts < plain->compiled_wavefronts;
        if (improves && !ranking->padded && !layout_swizzles(&choice->layout))
            ranking->padded = choice;
        if (improves && !ranking->swizzled && choice->extra_bytes == plain->extra_bytes)
            ranking->swizzled = choice;
        if (choice->unrolled_wavefronts < min64(choice->compiled_wavefronts, fewest) &&
            choice_fits(choice) && choice->fetches <= best->fetches &&
            choice->ranked_blocks >= best->ranked_blocks) {
            ranking->if_unrolled = choice;
            fewest = choice->unrolled_wavefronts;
        }
    }
}

// Where the loops are known, `addresses` says how often a thread works an index out. For the other
// accesses it may do so in every request.
static int64_t count_unordered_requests(const Tile *tile) {
    int64_t requests = 0;
    for (size_t a = 0; a < tile->access_count; a++)
        for (size_t i = 0; !tile->accesses[a].iterations && i < tile->accesses[a].count; i++)
            if (first_active_lane(&tile->accesses[a].requests[i]) < LANES)
                requests += tile->accesses[a].requests[i].weight;
    return requests;
}

static bool has_loop_to_unroll(const Tile *tile) {
    for (size_t i = 0; i < tile->access_count; i++)
        if (tile->accesses[i].unrolled_width > tile->accesses[i].vector_width)
            return true;
    return false;
}

static Choice describe(const Tile *tile, const Rule *rule, const Candidate *candidate,
                       Footprint footprint) {
    const TileLayout *layout = &candidate->layout;
    const TileLayout plain = plain_layout(tile);
    const int added_operations = layout_operations(tile, layout) - layout_operations(tile, &plain);
    const Traffic change = compiler_change(tile, rule, layout, false);
    const Traffic unrolled =
        has_loop_to_unroll(tile) ? compiler_change(tile, rule, layout, true) : change;
    Choice choice = {.layout = *layout,
                     .wavefronts = candidate->wavefronts,
                     .compiled_wavefronts = candidate->wavefronts + change.wavefronts,
                     .unrolled_wavefronts = candidate->wavefronts + unrolled.wavefronts,
                     .fetches = bypass_fetch_count(tile, layout),
                     .extra_bytes = layout_extra_bytes(tile, layout),
                     .operations = layout_operations(tile, layout),
                     .addresses = addresses_per_thread(tile, layout)};
    choice.instructions =
        change.requests +
        (count_unordered_requests(tile) + max64(0, change.requests)) * added_operations;
    // The array after it must stay aligned for the widest access.
    choice.block_bytes = footprint.shared_bytes + round_up(choice.extra_bytes, 16);
    choice.needs_opt_in =
        footprint.shared_bytes <= DEFAULT_SHARED_BYTES && choice.block_bytes > DEFAULT_SHARED_BYTES;
    return choice;
}

void rank_layouts(const Tile *tile, const Search *search, const Rule *rule, Footprint footprint,
                  Ranking *ranking) {
    const Capacity *capacity = nearest_capacity(rule->arch);
    Choice plain = {0};
    *ranking = (Ranking){0};
    for (size_t i = 0; i < search->count; i++) {
        Choice choice = describe(tile, rule, &search->candidates[i], footprint);
        choice.is_plain = i == 0;
        choice.blocks =
            resident_blocks(capacity, footprint.threads, footprint.registers, choice.block_bytes);
        plain = choice.is_plain ? choice : plain;
        const int most = (int)min64(
            MAX_REGISTERS, footprint.registers + max64(0, choice.addresses - plain.addresses));
        // The compiler works addresses out again rather than leave no room for one block.
        const int blocks =
            (int)max64(choice.blocks > 0,
                       resident_blocks(capacity, footprint.threads, most, choice.block_bytes));
        choice.ranked_blocks = 10 * blocks > 9 * plain.blocks ? plain.blocks : blocks;
        insert(ranking, choice);
    }
    pick_bests(ranking);
}
