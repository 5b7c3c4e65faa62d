#include "harness/trace/cure.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/base/random.h"
#include "harness/trace/opcodes.h"

#include <math.h>
#include <stdlib.h>

enum { LINE_BYTES = BANKS * BANK_BYTES, LINE_BITS = 7, SHORTEST_ROW = 64, LONGEST_ROW = 16384 };
// A layout is scored on all requests only if it holds its own on the first few. Some hundred
// layouts are tried, and the budget of full scores keeps irregular accesses quick.
enum { SCREENED = 48, FULL_BUDGET = 200000, STRIDES_TRIED = 3 };

typedef struct {
    Request request; // offsets count from the start of the cure
    Rule rule;
    double weight;
} Access;

typedef struct {
    Access *accesses; // shuffled
    size_t count;
    int granule;   // bytes that must stay together
    int64_t bytes; // of the region
    int64_t budget;
} Workload;

// Conflicts are weighted by how often each request was made.
typedef struct {
    FlatLayout layout;
    double screened, conflicts;
} Score;

static double conflicts_of(const Access *access, const FlatLayout *layout) {
    Request placed = access->request;
    for (int lane = 0; lane < LANES; lane++)
        if (placed.offsets[lane] != INACTIVE)
            placed.offsets[lane] = flat_layout_offset(layout, placed.offsets[lane]);
    return access->weight * predict_cost(&access->rule, &placed).conflicts;
}

// Layouts are offered simplest first, so only strictly fewer conflicts displace one.
static void offer(Workload *workload, const FlatLayout *layout, Score *best) {
    Score score = {.layout = *layout};
    for (size_t i = 0; i < workload->count && score.conflicts < best->conflicts; i++) {
        score.conflicts += conflicts_of(&workload->accesses[i], layout);
        if (i >= SCREENED) {
            workload->budget--;
            continue;
        }
        score.screened = score.conflicts;
        // Once the budget is spent, only a layout that looks clearly better gets a full score.
        if (score.screened > best->screened * (workload->budget > 0 ? 1 : 0.5))
            return;
    }
    if (score.conflicts < best->conflicts)
        *best = score;
}

// The commonest distances between neighbouring lanes of requests that conflict: likely row lengths.
static size_t find_strides(const Workload *workload, int *strides) {
    double *weights = allocate(LONGEST_ROW + 1, sizeof *weights);
    for (size_t i = 0; i < workload->count; i++) {
        const int32_t *offsets = workload->accesses[i].request.offsets;
        const double conflicts = conflicts_of(&workload->accesses[i], &(FlatLayout){0});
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

static int64_t extra_bytes(const Workload *workload, const FlatLayout *layout) {
    if (layout->pad)
        return (workload->bytes + layout->row - 1) / layout->row * layout->pad;
    // A swizzle moves bytes within aligned blocks, so the last block must be whole.
    int64_t block = 1;
    for (int i = 0; i < layout->term_count; i++)
        block = max64(block, 1 << (layout->terms[i].base + layout->terms[i].bits));
    return round_up(workload->bytes, block) - workload->bytes;
}

static Score best_padding(Workload *workload, Score best) {
    int rows[STRIDES_TRIED + 16];
    size_t count = find_strides(workload, rows);
    for (int row = LONGEST_ROW; row >= SHORTEST_ROW; row /= 2)
        rows[count++] = row;
    workload->budget = FULL_BUDGET;
    for (int pad = workload->granule; pad < LINE_BYTES; pad += workload->granule)
        for (size_t i = 0; i < count; i++) {
            const FlatLayout layout = {.row = rows[i], .pad = pad};
            if (rows[i] < workload->bytes && 2 * pad <= rows[i] &&
                workload->bytes + extra_bytes(workload, &layout) <= MAX_SHARED_BYTES)
                offer(workload, &layout, &best);
        }
    return best;
}

// Tries every further term. Each takes bits from above those it changes, so any sum is one-to-one.
// In CuTe's swizzles, the bits that are taken and those that change do not overlap.
static void extend_swizzle(Workload *workload, FlatLayout layout, bool overlapping, Score *best) {
    const int term = layout.term_count++;
    const int lowest = __builtin_ctz((unsigned)workload->granule);
    for (int bits = 1; lowest + bits <= LINE_BITS; bits++)
        for (int base = lowest; base + bits <= LINE_BITS; base++)
            for (int shift = 1; 1 << (base + shift + bits - 1) < workload->bytes; shift++) {
                layout.terms[term].bits = bits;
                layout.terms[term].base = base;
                layout.terms[term].shift = shift;
                // Bits below a line's only choose a bank; moving those about parts no lanes.
                if (base + shift + bits > LINE_BITS && overlapping == (shift < bits))
                    offer(workload, &layout, best);
            }
}

static Score best_swizzle(Workload *workload, Score best) {
    workload->budget = FULL_BUDGET;
    for (int terms = 0; terms < MAX_SWIZZLE_TERMS && best.layout.term_count == terms; terms++) {
        Score longer = best;
        extend_swizzle(workload, best.layout, false, &longer);
        extend_swizzle(workload, best.layout, true, &longer);
        // A longer expression has to earn its place.
        if (longer.conflicts <= 0.9 * best.conflicts)
            best = longer;
    }
    return best;
}

// Returns the waste that its samples do not show, such as that of a copy's global addresses.
static double add_accesses(Workload *workload, const Trace *trace, const Instruction *instruction,
                           int64_t start) {
    const double scale =
        (double)instruction->requests / (double)max64(sampled_requests(instruction), 1);
    double shown = 0;
    for (size_t i = 0; i < instruction->sample_count; i++) {
        const Sample *sample = &instruction->samples[i];
        Access access = {.request = request_of(instruction, sample),
                         .rule = rule_of(trace, instruction),
                         .weight = scale * (double)sample->requests};
        bool inside = true;
        for (int lane = 0; lane < LANES; lane++)
            if (sample->offsets[lane] != INACTIVE) {
                access.request.offsets[lane] -= (int32_t)start;
                inside &= sample->offsets[lane] >= start;
            }
        if (inside) {
            shown += conflicts_of(&access, &(FlatLayout){0});
            APPEND(workload->accesses, workload->count, access);
        }
    }
    const bool explained = shown > 0 && !op_copies(op_that_costs_like(instruction->op));
    return explained ? 0 : fmax((double)waste_of(instruction) - shown, 0);
}

static void shuffle(Workload *workload) {
    Random random = {1};
    for (size_t left = workload->count; left > 1; left--) {
        Access *other = &workload->accesses[random_below(&random, (uint32_t)left)];
        const Access last = workload->accesses[left - 1];
        workload->accesses[left - 1] = *other;
        *other = last;
    }
}

static Cure describe(const Trace *trace, const Region *region, Workload *workload) {
    Cure cure = {.element = 16};
    int64_t waste_from_data = 0;
    workload->granule = BANK_BYTES;
    for (size_t i = 0; i < region->count; i++) {
        const Instruction *at = &trace->instructions[region->members[i]];
        const int width = is_power_of_two(at->width) ? (int)at->width : 16;
        workload->granule = (int)max64(workload->granule, width);
        // The matrix operations move rows of 16-bit elements.
        cure.element =
            (int)min64(cure.element, op_matrices(op_that_costs_like(at->op)) ? 2 : width);
        cure.sampled |= is_modelled(at) && sampled_requests(at) != at->requests;
        waste_from_data += at->data_dependent ? waste_of(at) : 0;
    }
    cure.data_dependent = 2 * waste_from_data > region->wavefronts - region->ideal;
    cure.start = region->low / workload->granule * workload->granule;
    workload->bytes = min64(region->high - cure.start, MAX_SHARED_BYTES);
    return cure;
}

Cure search_cure(const Trace *trace, const Region *region) {
    Workload workload = {.budget = FULL_BUDGET};
    Cure cure = describe(trace, region, &workload);
    double unshown = 0;
    for (size_t i = 0; i < region->count; i++)
        if (is_modelled(&trace->instructions[region->members[i]]))
            unshown += add_accesses(&workload, trace, &trace->instructions[region->members[i]],
                                    cure.start);
    shuffle(&workload);
    Score plain = {.screened = INFINITY, .conflicts = INFINITY};
    offer(&workload, &(FlatLayout){0}, &plain);
    const Score found[] = {best_padding(&workload, plain), best_swizzle(&workload, plain)};
    // A small gain on one input's data may be chance.
    const double worth_it = plain.conflicts * (cure.data_dependent ? 0.5 : 0.9);
    const size_t better = found[1].conflicts < found[0].conflicts;
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        const Score *score = &found[i ^ better];
        if (score->conflicts > worth_it || score->conflicts >= plain.conflicts)
            continue;
        // Samples may show more or less waste than all requests had.
        const double waste = fmax((double)(region->wavefronts - region->ideal) - unshown, 0);
        cure.suggestions[cure.count++] =
            (Suggestion){.layout = score->layout,
                         .wavefronts = region->ideal + llround(unshown + waste * score->conflicts /
                                                                             plain.conflicts),
                         .extra_bytes = extra_bytes(&workload, &score->layout)};
    }
    free(workload.accesses);
    return cure;
}
