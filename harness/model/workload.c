#include "harness/model/workload.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// LANES if there is none.
static int first_active(const TileRequest *request) {
    int lane = 0;
    while (lane < LANES && request->rows[lane] == INACTIVE)
        lane++;
    return lane;
}

// What is the same in all the requests that fold together.
static TileRequest folded_form(const TileRequest *request, Folding folding) {
    const int first = first_active(request);
    // Rows of narrow elements need not be whole words, but four rows are.
    const int32_t keep = request->width < BANK_BYTES ? BANK_BYTES - 1 : 0;
    TileRequest form = *request;
    for (int lane = first; lane < LANES && folding != FOLD_EQUAL; lane++) {
        if (request->rows[lane] == INACTIVE)
            continue;
        if (folding == FOLD_XORED) {
            form.rows[lane] ^= request->rows[first];
            form.bytes[lane] ^= request->bytes[first];
        } else {
            // The constant keeps a row that is above the first from looking inactive.
            form.rows[lane] += MAX_SHARED_BYTES - (request->rows[first] & ~keep);
            form.bytes[lane] -= request->bytes[first] & ~keep;
        }
    }
    return form;
}

static uint64_t mix(uint64_t hash, int64_t value) {
    Random random = {hash + (uint64_t)value};
    return random_next(&random);
}

static uint64_t hash_form(const TileRequest *form) {
    uint64_t hash = mix(form->op, form->width);
    for (int lane = 0; lane < LANES; lane++)
        hash = mix(hash, form->rows[lane] * (int64_t)MIB + form->bytes[lane]);
    return hash;
}

// No layout parts the lanes that take turns on one element.
static int least_wavefronts(const Rule *rule, const Request *request) {
    const Cost cost = predict_cost(rule, request);
    if (rule_shares_words(rule, request->op))
        return cost.wavefronts - cost.conflicts;
    int turns = 0;
    for (int group = 0; group < cost.groups; group++) {
        Request part = *request;
        for (int lane = 0; lane < LANES; lane++)
            if (lane / cost.group_lanes != group)
                part.offsets[lane] = INACTIVE;
        turns += most_sharers(&part);
    }
    return turns * rule_wavefronts_per_turn(request->op);
}

static void find_ideal(Workload *workload) {
    const Tile *tile = workload->tile;
    const TileLayout plain = {.pitch = (int)round_up(tile->cols, tile->granule)};
    workload->ideal = 0;
    for (size_t i = 0; i < workload->count; i++) {
        const Request request = layout_request(tile, &plain, workload->items[i].request);
        workload->ideal += workload->items[i].weight * least_wavefronts(workload->rule, &request);
    }
}

// `slots` is a hash table of the items' places plus one.
static void add_folded(Workload *workload, const TileRequest *request, Folding folding,
                       size_t *slots, size_t slot_count) {
    const TileRequest form = folded_form(request, folding);
    size_t at = hash_form(&form) % slot_count;
    for (; slots[at]; at = (at + 1) % slot_count) {
        WeightedRequest *item = &workload->items[slots[at] - 1];
        const TileRequest other = folded_form(item->request, folding);
        if (memcmp(&form, &other, sizeof form) == 0) {
            item->weight++;
            return;
        }
    }
    APPEND(workload->items, workload->count, ((WeightedRequest){.request = request, .weight = 1}));
    slots[at] = workload->count;
}

Workload workload_create(const Tile *tile, const Rule *rule, Folding folding) {
    Workload workload = {.tile = tile, .rule = rule};
    const size_t slot_count = 2 * tile->access_count * tile->request_count + 1;
    size_t *slots = allocate(slot_count, sizeof *slots);
    for (const TileAccess *access = tile->accesses; access < tile->accesses + tile->access_count;
         access++)
        for (size_t i = 0; access_has_rule(access->access) && i < tile->request_count; i++)
            if (first_active(&access->requests[i]) < LANES)
                add_folded(&workload, &access->requests[i], folding, slots, slot_count);
    free(slots);
    find_ideal(&workload);
    return workload;
}

Workload workload_sample(const Workload *workload, size_t count) {
    Workload sample = {.tile = workload->tile,
                       .rule = workload->rule,
                       .count = count < workload->count ? count : workload->count};
    Random random = {2};
    sample.items = allocate(sample.count, sizeof *sample.items);
    for (size_t i = 0; i < sample.count; i++)
        sample.items[i] =
            workload
                ->items[(i * workload->count + random_below(&random, (uint32_t)workload->count)) /
                        sample.count];
    find_ideal(&sample);
    return sample;
}

int64_t workload_wavefronts(Workload *workload, const TileLayout *layout, int64_t bound) {
    int64_t total = 0;
    for (size_t i = 0; i < workload->count && total <= bound; i++, workload->tried++) {
        const Request request = layout_request(workload->tile, layout, workload->items[i].request);
        total += workload->items[i].weight * predict_cost(workload->rule, &request).wavefronts;
    }
    return total;
}

void workload_free(Workload *workload) {
    free(workload->items);
    *workload = (Workload){0};
}

int64_t merged_wavefronts(const Tile *tile, const Rule *rule, const TileLayout *layout) {
    int64_t total = 0;
    for (const TileAccess *access = tile->accesses; access < tile->accesses + tile->access_count;
         access++) {
        const Merge merge = layout_is_linear(layout) ? merge_at_pitch(access->merge, access->access,
                                                                      layout->pitch * tile->element)
                                                     : (Merge){.factor = 1};
        for (size_t i = 0; access_has_rule(access->access) && i < tile->request_count; i++) {
            Request request = layout_request(tile, layout, &access->requests[i]);
            if (merge_request(tile->block, merge, i, &request))
                total += predict_cost(rule, &request).wavefronts;
        }
    }
    return total;
}

int64_t bypass_wavefronts(const Tile *tile, const Rule *rule, const TileLayout *layout) {
    enum { MOST_TRIED = 1024 };
    // They only break ties, so a long loop is sampled.
    const size_t stride = tile->request_count / MOST_TRIED | 1;
    int64_t total = 0;
    for (const TileAccess *access = tile->accesses; access < tile->accesses + tile->access_count;
         access++)
        for (size_t i = 0; access->access->op == OP_CP_ASYNC_CG && i < tile->request_count;
             i += stride) {
            const Request request = layout_request(tile, layout, &access->requests[i]);
            total += predict_cost(rule, &request).wavefronts;
        }
    return total;
}

// Of every thread's address in one iteration, less that of the first. 0 if no thread is active.
static uint64_t hash_addresses(const Tile *tile, const TileLayout *layout, const TileAccess *access,
                               size_t iteration) {
    int32_t first = INACTIVE;
    uint64_t hash = 0;
    for (size_t i = iteration; i < tile->request_count; i += block_iterations(tile->block)) {
        const Request request = layout_request(tile, layout, &access->requests[i]);
        for (int lane = 0; lane < LANES; lane++) {
            first = first == INACTIVE ? request.offsets[lane] : first;
            if (request.offsets[lane] != INACTIVE)
                hash = mix(hash, request.offsets[lane] - first);
        }
    }
    return hash;
}

int addresses_per_thread(const Tile *tile, const TileLayout *layout) {
    size_t most = 0;
    Text key = {0};
    for (const TileAccess *access = tile->accesses; access < tile->accesses + tile->access_count;
         access++) {
        Index seen = {0};
        for (size_t iteration = 0; iteration < block_iterations(tile->block); iteration++) {
            const uint64_t hash = hash_addresses(tile, layout, access, iteration);
            text_clear(&key);
            text_add(&key, "%" PRIx64, hash);
            if (hash)
                index_add(&seen, key.bytes);
        }
        most = seen.count > most ? seen.count : most;
        index_free(&seen);
    }
    text_free(&key);
    return (int)most;
}
