#include "harness/model/ranking.h"

#include "harness/base/number.h"
#include "harness/model/workload.h"

static int64_t bytes_with(const Tile *tile, int64_t extra_bytes) {
    const Block *block = tile->block;
    int64_t bytes = 0;
    for (const Declaration *array = block->arrays; array < block->arrays + block->array_count;
         array++)
        if (!array->unsized)
            bytes = round_up(bytes, array->alignment) + array_bytes_from(array, 0) +
                    (array == tile->array ? extra_bytes : 0);
    return bytes;
}

static bool is_better(const Choice *a, const Choice *b) {
    if (!a->blocks != !b->blocks)
        return a->blocks > 0;
    if (a->wavefronts != b->wavefronts)
        return a->wavefronts < b->wavefronts;
    if (a->bypass_wavefronts != b->bypass_wavefronts)
        return a->bypass_wavefronts < b->bypass_wavefronts;
    if (a->is_plain != b->is_plain)
        return a->is_plain;
    if (a->ranked_blocks != b->ranked_blocks)
        return a->ranked_blocks > b->ranked_blocks;
    if (a->merged_wavefronts != b->merged_wavefronts)
        return a->merged_wavefronts < b->merged_wavefronts;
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

// In a matrix product, a swizzle with 32 addresses per thread ran a fifth slower than a padding
// with as many wavefronts. So one with many addresses has to save more than a tenth.
static bool is_worth_its_addresses(const Choice *choice, const Choice *padded) {
    enum { MANY_ADDRESSES = 8 };
    return choice->addresses < padded->addresses + MANY_ADDRESSES ||
           choice->bypass_wavefronts < padded->bypass_wavefronts ||
           choice->ranked_blocks > padded->ranked_blocks ||
           10 * choice->wavefronts < 9 * padded->wavefronts;
}

static void pick_bests(Ranking *ranking, const Choice *plain) {
    const Choice *first = ranking->choices;
    const Choice *end = first + ranking->count;
    for (const Choice *choice = first; choice < end; choice++) {
        const bool improves = choice->wavefronts < plain->wavefronts;
        if (choice->is_plain)
            ranking->plain = choice;
        if (improves && !ranking->padded && !layout_swizzles(&choice->layout))
            ranking->padded = choice;
        if (improves && !ranking->swizzled && choice->extra_bytes == plain->extra_bytes)
            ranking->swizzled = choice;
    }
    const Choice *linear = ranking->padded ? ranking->padded : ranking->plain;
    ranking->best = linear && !is_worth_its_addresses(first, linear) ? linear : first;
    const Choice *fewest = ranking->best;
    for (const Choice *choice = first; choice < end; choice++)
        if (choice->merged_wavefronts < min64(choice->wavefronts, fewest->merged_wavefronts) &&
            choice->bypass_wavefronts <= ranking->best->bypass_wavefronts &&
            choice->ranked_blocks >= ranking->best->ranked_blocks)
            ranking->merging = fewest = choice;
}

void rank_layouts(const Tile *tile, const Search *search, const Rule *rule, int registers,
                  Ranking *ranking) {
    const Capacity *capacity = nearest_capacity(rule->arch);
    const int threads = block_threads(tile->block);
    Choice plain = {0};
    *ranking = (Ranking){0};
    for (size_t i = 0; i < search->count; i++) {
        const Candidate *candidate = &search->candidates[i];
        Choice choice = {.layout = candidate->layout,
                         .is_plain = i == 0,
                         .wavefronts = candidate->wavefronts,
                         .merged_wavefronts = candidate->merged_wavefronts,
                         .bypass_wavefronts = bypass_wavefronts(tile, rule, &candidate->layout),
                         .extra_bytes = layout_extra_bytes(tile, &candidate->layout),
                         .operations = layout_operations(tile, &candidate->layout),
                         .addresses = addresses_per_thread(tile, &candidate->layout)};
        choice.block_bytes = bytes_with(tile, choice.extra_bytes);
        choice.blocks = resident_blocks(capacity, threads, registers, choice.block_bytes);
        plain = choice.is_plain ? choice : plain;
        const int most =
            (int)min64(MAX_REGISTERS, registers + max64(0, choice.addresses - plain.addresses));
        // The compiler works addresses out again rather than leave no room for one block.
        const int blocks = (int)max64(choice.blocks > 0,
                                      resident_blocks(capacity, threads, most, choice.block_bytes));
        choice.ranked_blocks = 10 * blocks > 9 * plain.blocks ? plain.blocks : blocks;
        insert(ranking, choice);
    }
    pick_bests(ranking, &plain);
}
