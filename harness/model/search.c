#include "harness/model/search.h"

#include "harness/base/index.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/random.h"

#include <stdlib.h>

enum { LINE_BYTES = BANKS * BANK_BYTES, MAX_SWIZZLE_BITS = 5 };
// Requests that the XOR search may try for one pitch. A count, not a time, so that answers repeat.
enum { XOR_BUDGET = 250000, XOR_SAMPLE = 128, MOVES_A_RESTART = 400 };

typedef struct {
    const Tile *tile;
    TileRequest *requests;
    size_t count;
    int64_t tried;
} Workload;

// Stops counting once the total is past `bound`.
static int64_t wavefronts_of(Workload *workload, const TileLayout *layout, int64_t bound) {
    int64_t total = 0;
    for (size_t i = 0; i < workload->count && total <= bound; i++, workload->tried++) {
        const Request request = layout_request(workload->tile, layout, &workload->requests[i]);
        total += (int64_t)workload->requests[i].weight * request_cost(&request).wavefronts;
    }
    return total;
}

static int64_t ideal_of(const Tile *tile, const TileLayout *plain) {
    int64_t ideal = 0;
    for (size_t i = 0; i < tile->request_count; i++) {
        const Request request = layout_request(tile, plain, &tile->requests[i]);
        const Cost cost = request_cost(&request);
        int least = cost.wavefronts - cost.conflicts;
        // No layout parts the adds to one element.
        for (int lane = 0; request.op == OP_ADD && lane < LANES; lane++) {
            int sharers = 0;
            for (int other = 0; other < LANES; other++)
                sharers += request.offsets[other] == request.offsets[lane];
            least = sharers > least ? sharers : least;
        }
        ideal += least;
    }
    return ideal;
}

// Where a layout is linear over XOR, requests that differ by an XOR of their coordinates cost the
// same. That folds the steps of most accesses into one request.
static Workload fold_by_xor(const Tile *tile) {
    Workload folded = {tile};
    Index seen = {0};
    Text key = {0};
    for (size_t i = 0; i < tile->request_count; i++) {
        const TileRequest *request = &tile->requests[i];
        text_clear(&key);
        text_add(&key, "%d %d", request->op, request->width);
        for (int lane = 1; lane < op_lanes(request->op); lane++)
            text_add(&key, " %x,%x", (unsigned)(request->rows[lane] ^ request->rows[0]),
                     (unsigned)(request->cols[lane] ^ request->cols[0]));
        const size_t number = index_add(&seen, key.bytes);
        if (number < folded.count)
            folded.requests[number].weight++;
        else
            APPEND(folded.requests, folded.count, *request);
    }
    text_free(&key);
    index_free(&seen);
    return folded;
}

static bool fits(const Tile *tile, int pitch) {
    return (int64_t)tile->rows * pitch * tile->element <= MAX_SHARED_BYTES;
}

// Layouts are offered cheapest first, so only strictly fewer wavefronts displace one.
static void offer(Workload *workload, const TileLayout *layout, Candidate *best) {
    const int64_t wavefronts = wavefronts_of(workload, layout, best->wavefronts - 1);
    if (wavefronts < best->wavefronts)
        *best = (Candidate){*layout, wavefronts};
}

static void try_paddings(Workload *all, int64_t ideal, Candidate *best) {
    const Tile *tile = all->tile;
    const int first = best->layout.pitch;
    // Banks repeat after a line.
    for (int pitch = first + tile->granule; (pitch - first) * tile->element <= LINE_BYTES &&
                                            fits(tile, pitch) && best->wavefronts > ideal;
         pitch += tile->granule)
        offer(all, &(TileLayout){.pitch = pitch}, best);
}

// The lowest bit of an element index that a swizzle may change to any effect.
static int lowest_free_bit(const Tile *tile) {
    return __builtin_ctz((unsigned)max64(tile->granule, BANK_BYTES / tile->element));
}

static void try_cute_swizzles(Workload *workload, int pitch, int64_t ideal, Candidate *best) {
    const Tile *tile = workload->tile;
    const int elements = tile->rows * pitch;
    for (int bits = 1; bits <= MAX_SWIZZLE_BITS; bits++)
        for (int base = lowest_free_bit(tile);
             tile->element << (base + bits) <= LINE_BYTES && elements % (1 << (base + bits)) == 0;
             base++)
            for (int shift = bits;
                 1 << (base + shift + bits - 1) < elements && best->wavefronts > ideal; shift++)
                offer(workload, &(TileLayout){pitch, bits, base, shift}, best);
}

// Drops every bit that makes no difference, which shortens the expression.
static void simplify(Workload *workload, Candidate *candidate) {
    for (int bit = 0; bit < ROW_BITS; bit++)
        for (int32_t left = candidate->layout.masks[bit]; left; left &= left - 1) {
            TileLayout simpler = candidate->layout;
            simpler.masks[bit] ^= left & -left;
            const int64_t wavefronts = wavefronts_of(workload, &simpler, candidate->wavefronts);
            if (wavefronts <= candidate->wavefronts)
                *candidate = (Candidate){simpler, wavefronts};
        }
}

// A walk that changes one row bit's mask at a time and never gets worse, with restarts.
static TileLayout walk_xor_maps(Workload *workload, int pitch, int32_t free_bits, int64_t ideal) {
    const uint32_t row_bits = (uint32_t)(32 - __builtin_clz((unsigned)workload->tile->rows - 1));
    Random random = {1};
    Candidate best = {{pitch}, INT64_MAX};
    Candidate current = best;
    workload->tried = 0;
    for (int move = 0; workload->tried < XOR_BUDGET && best.wavefronts > ideal; move++) {
        const bool restart = move % MOVES_A_RESTART == 0;
        TileLayout next = current.layout;
        for (uint32_t bit = 0; restart && bit < row_bits; bit++)
            next.masks[bit] = (int32_t)random_next(&random) & free_bits;
        next.masks[random_below(&random, row_bits)] = (int32_t)random_next(&random) & free_bits;
        const int64_t bound = restart ? INT64_MAX : current.wavefronts;
        const int64_t wavefronts = wavefronts_of(workload, &next, bound);
        if (wavefronts <= bound)
            current = (Candidate){next, wavefronts};
        if (current.wavefronts < best.wavefronts)
            best = current;
    }
    simplify(workload, &best);
    return best.layout;
}

static void try_xor_maps(Workload *workload, int pitch, int64_t ideal, Candidate *best) {
    const Tile *tile = workload->tile;
    // Changing only bits below the pitch's lowest keeps every column inside its row.
    const int32_t reach = (int32_t)min64(pitch & -pitch, LINE_BYTES / tile->element);
    const int32_t free_bits = (reach - 1) & -(1 << lowest_free_bit(tile));
    if (!free_bits || tile->rows == 1 || best->wavefronts <= ideal)
        return;
    // A long irregular workload is searched on a sample, and the winner is then scored on all of
    // it.
    TileRequest picked[XOR_SAMPLE];
    Workload sample = {tile, picked, XOR_SAMPLE};
    Random random = {2};
    const bool sampled = workload->count > XOR_SAMPLE;
    for (size_t i = 0; sampled && i < XOR_SAMPLE; i++)
        picked[i] = workload->requests[(i * workload->count +
                                        random_below(&random, (uint32_t)workload->count)) /
                                       XOR_SAMPLE];
    const TileLayout found =
        walk_xor_maps(sampled ? &sample : workload, pitch, free_bits, sampled ? 0 : ideal);
    offer(workload, &found, best);
}

static void add_candidate(Search *search, Candidate candidate) {
    size_t place = search->count++;
    for (; place > 0; place--) {
        const Candidate *ahead = &search->candidates[place - 1];
        if (ahead->wavefronts < candidate.wavefronts ||
            (ahead->wavefronts == candidate.wavefronts &&
             ahead->layout.pitch <= candidate.layout.pitch))
            break;
        search->candidates[place] = *ahead;
    }
    search->candidates[place] = candidate;
}

bool search_layouts(const Tile *tile, Search *search, Error *error) {
    const int tight = (int)round_up(tile->cols, tile->granule);
    if (!fits(tile, tight))
        return FAIL(error,
                    "with its rows aligned for the widest access, the tile is past the %d bytes "
                    "that a block can have",
                    MAX_SHARED_BYTES);
    *search = (Search){.plain = {tight}};
    search->ideal = ideal_of(tile, &search->plain);
    Workload all = {tile, tile->requests, tile->request_count};
    Workload folded = fold_by_xor(tile);
    const Candidate plain = {search->plain, wavefronts_of(&all, &search->plain, INT64_MAX)};
    Candidate padded = plain;
    Candidate cute = plain;
    try_paddings(&all, search->ideal, &padded);

    // Swizzles have more bits to work with once a row is a whole number of lines.
    const int lined = (int)round_up(tight, LINE_BYTES / tile->element);
    const int pitches[] = {tight, lined};
    const size_t pitch_count = lined > tight && fits(tile, lined) ? 2 : 1;
    for (size_t i = 0; i < pitch_count; i++)
        try_cute_swizzles(is_power_of_two(pitches[i]) ? &folded : &all, pitches[i], search->ideal,
                          &cute);
    // An XOR map has no name, so it must beat CuTe's, or match it in less memory.
    Candidate mapped = {plain.layout,
                        min64(plain.wavefronts, cute.wavefronts + (cute.layout.pitch > tight))};
    const int64_t to_beat = mapped.wavefronts;
    for (size_t i = 0; i < pitch_count && (i == 0 || cute.wavefronts > search->ideal); i++)
        try_xor_maps(is_power_of_two(pitches[i]) || pitches[i] == lined ? &folded : &all,
                     pitches[i], search->ideal, &mapped);
    free(folded.requests);

    add_candidate(search, plain);
    if (padded.wavefronts < plain.wavefronts)
        add_candidate(search, padded);
    if (cute.wavefronts < plain.wavefronts)
        add_candidate(search, cute);
    if (mapped.wavefronts < to_beat)
        add_candidate(search, mapped);
    return true;
}
