#include "harness/trace/cure.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/trace/workload.h"

#include <math.h>
#include <stdlib.h>

// Banks repeat after 2^BANK_ROW_BITS bytes.
enum { BANK_ROW_BITS = 7, SHORTEST_ROW = 64, LONGEST_ROW = 16384, STRIDES_TRIED = 3 };
// Some hundred layouts are tried. One is scored on all requests only if it holds its own on the
// first few, and a budget of requests keeps irregular accesses quick.
enum { SCREENED = 48, BUDGET = 100000 };

typedef struct {
    FlatLayout layout;
    double screened, conflicts;
} Score;

typedef struct {
    const Workload *workload;
    Score best;
    int64_t spent;
} Contest;

// Layouts are offered simplest first, so only strictly fewer conflicts displace one.
static void offer(Contest *contest, const FlatLayout *layout) {
    const Workload *workload = contest->workload;
    // Once the budget is spent, a layout must look clearly better.
    const double bar = contest->best.screened * (contest->spent < BUDGET ? 1 : 0.5);
    Score score = {.layout = *layout};
    for (size_t i = 0; i < workload->count; i++) {
        score.conflicts += weighted_conflicts(workload, &workload->accesses[i], layout);
        score.screened = i < SCREENED ? score.conflicts : score.screened;
        contest->spent += i >= SCREENED;
        if (score.conflicts >= contest->best.conflicts || score.screened > bar ||
            (i == SCREENED && contest->spent > BUDGET && score.screened == bar))
            return;
    }
    contest->best = score;
}

// The commonest distances between neighbouring lanes of requests that conflict: likely row lengths.
static size_t find_strides(const Workload *workload, int *strides) {
    double *weights = allocate(LONGEST_ROW + 1, sizeof *weights);
    for (size_t i = 0; i < workload->count; i++) {
        const int32_t *offsets = workload->accesses[i].request.offsets;
        const double conflicts =
            weighted_conflicts(workload, &workload->accesses[i], &(FlatLayout){0});
        for (int lane = 1; lane < LANES; lane++) {
            const int stride = abs(offsets[lane] - offsets[lane - 1]);
            if (offsets[lane] != INACTIVE && offsets[lane - 1] != INACTIVE &&
                stride >= SHORTEST_ROW && stride <= LONGEST_ROW && stride % workload->granule == 0)
                weights[stride] += conflicts;
        }
    }
    size_t count = 0;
    while (count < STRIDES_TRIED) {
        int commonest = 0;
        for (int stride = SHORTEST_ROW; stride <= LONGEST_ROW; stride++)
            commonest = weights[stride] > weights[commonest] ? stride : commonest;
        if (!commonest)
            break;
        weights[commonest] = 0;
        strides[count++] = commonest;
    }
    free(weights);
    return count;
}

static Score best_padding(const Workload *workload, const Score *plain) {
    Contest contest = {.workload = workload, .best = *plain};
    int rows[STRIDES_TRIED + 16];
    size_t count = find_strides(workload, rows);
    for (int row = LONGEST_ROW; row >= SHORTEST_ROW; row /= 2)
        rows[count++] = row;
    for (int pad = workload->granule; pad < 1 << BANK_ROW_BITS; pad += workload->granule)
        for (size_t i = 0; i < count; i++) {
            const FlatLayout layout = {.row = rows[i], .pad = pad};
            if (rows[i] < workload->bytes && 2 * pad <= rows[i] &&
                workload->bytes + flat_layout_extra_bytes(&layout, workload->bytes) <=
                    MAX_SHARED_BYTES)
                offer(&contest, &layout);
        }
    return contest.best;
}

// Tries every further term. Each takes bits from above those it changes, so any sum is one-to-one.
// In CuTe's swizzles, the bits that are taken and those that change do not overlap.
static void extend_swizzle(Contest *contest, FlatLayout layout, bool overlapping) {
    const int term = layout.term_count++;
    const int lowest = __builtin_ctz((unsigned)contest->workload->granule);
    for (int bits = 1; lowest + bits <= BANK_ROW_BITS; bits++)
        for (int base = lowest; base + bits <= BANK_ROW_BITS; base++)
            for (int shift = 1; 1 << (base + shift + bits - 1) < contest->workload->bytes;
                 shift++) {
                layout.terms[term].bits = bits;
                layout.terms[term].base = base;
                layout.terms[term].shift = shift;
                // Bits that only choose a bank cannot part the lanes in one.
                if (base + shift + bits > BANK_ROW_BITS && overlapping == (shift < bits))
                    offer(contest, &layout);
            }
}

static Score best_swizzle(const Workload *workload, const Score *plain) {
    Contest contest = {.workload = workload, .best = *plain};
    for (int terms = 0; terms < MAX_SWIZZLE_TERMS; terms++) {
        const Score shorter = contest.best;
        extend_swizzle(&contest, shorter.layout, false);
        extend_swizzle(&contest, shorter.layout, true);
        // A longer expression has to earn its place.
        if (contest.best.conflicts >= 0.9 * shorter.conflicts)
            return shorter;
    }
    return contest.best;
}

// Gives the best padding and the best swizzle, the better first, and returns the plain score.
static Score find_best(const Workload *workload, Score *found) {
    Contest contest = {.workload = workload, .best = {.screened = INFINITY, .conflicts = INFINITY}};
    offer(&contest, &(FlatLayout){0});
    const Score padded = best_padding(workload, &contest.best);
    const Score swizzled = best_swizzle(workload, &contest.best);
    found[0] = swizzled.conflicts < padded.conflicts ? swizzled : padded;
    found[1] = swizzled.conflicts < padded.conflicts ? padded : swizzled;
    return contest.best;
}

static Suggestion suggest(const Workload *workload, const Score *score, double scale,
                          int64_t ideal) {
    return (Suggestion){
        .layout = score->layout,
        .wavefronts =
            ideal + llround(fmin(workload->unsampled_waste + scale * score->conflicts, 1e18)),
        .ideal = ideal,
        .extra_bytes = flat_layout_extra_bytes(&score->layout, workload->bytes)};
}

// Neighbouring scalars that the compiler joined would be parted again under another layout.
static void try_splitting(Cure *cure, const Trace *trace, const Region *region,
                          const Workload *whole) {
    const int64_t to_beat = cure->count ? cure->suggestions[0].wavefronts : region->wavefronts;
    if (cure->sampled || cure->data_dependent || to_beat == region->ideal)
        return;
    Workload split = make_workload(trace, region, true);
    Score found[2];
    if (split.granule < whole->granule && find_best(&split, found).conflicts > found->conflicts) {
        Suggestion suggestion = suggest(&split, found, 1, llround(fmin(split.ideal, 1e18)));
        suggestion.splits = true;
        if ((double)suggestion.wavefronts < 0.95 * (double)to_beat)
            cure->suggestions[cure->count++] = suggestion;
    }
    free(split.accesses);
}

Cure search_cure(const Trace *trace, const Region *region) {
    const int64_t waste = region->wavefronts - region->ideal;
    Workload workload = make_workload(trace, region, false);
    Cure cure = {.start = workload.start, .element = workload.element};
    int64_t waste_from_data = 0;
    for (size_t i = 0; i < region->count; i++) {
        const Instruction *at = &trace->instructions[region->members[i]];
        cure.sampled |= is_modelled(at) && sampled_requests(at) != at->requests;
        waste_from_data += at->data_dependent ? waste_of(at) : 0;
    }
    cure.data_dependent = waste_from_data > waste / 2;
    Score found[2];
    const double before = find_best(&workload, found).conflicts;
    // A small gain on one input's data may be chance, and a distant second is no real choice.
    const double least_gain =
        fmax(before * (cure.data_dependent ? 0.5 : 0.1), 0.7 * (before - found->conflicts));
    for (size_t i = 0; i < COUNT_OF(found) && before > 0; i++)
        if (before - found[i].conflicts >= least_gain)
            // Samples may show more or less waste than all the requests had.
            cure.suggestions[cure.count++] =
                suggest(&workload, &found[i], ((double)waste - workload.unsampled_waste) / before,
                        region->ideal);
    try_splitting(&cure, trace, region, &workload);
    free(workload.accesses);
    return cure;
}
