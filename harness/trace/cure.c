#include "harness/trace/cure.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/model/ranking.h"
#include "harness/trace/traced_tile.h"

#include <math.h>
#include <string.h>

typedef struct {
    Span span;
    Rule rule;
    Footprint footprint;
    bool bypasses_l1; // the kernel has a cp.async.cg
    // The samples may show more or less waste than all the requests had. These turn wavefronts of
    // the tile into those of the region.
    int64_t tile_wavefronts;
    double scale;
} Job;

// One search, ranked for code that has rows and for code that has only a flat index.
typedef struct {
    Tile tile;
    Search search;
    Ranking by_rows, by_index;
} Found;

static int64_t clamped(double count) {
    return llround(fmax(0, fmin(count, 1e18)));
}

static void find_scale(Job *job) {
    const Region *region = job->span.region;
    AUTO(tile_free) Tile tile = tile_from_trace(&job->span, 0, false);
    const TileLayout plain = plain_layout(&tile);
    double conflicts = 0;
    double waste = 0;
    for (size_t a = 0; a < tile.access_count; a++) {
        const double before = conflicts;
        for (size_t i = 0; i < tile.accesses[a].count; i++) {
            const TileRequest *request = &tile.accesses[a].requests[i];
            const Cost cost = layout_cost(&tile, &job->rule, &plain, request);
            job->tile_wavefronts += request->weight * cost.wavefronts;
            conflicts += (double)request->weight * cost.conflicts;
        }
        // What no sample shows is taken to stay under every layout.
        if (conflicts > before)
            waste += (double)waste_of(&job->span.trace->instructions[region->members[a]]);
    }
    job->scale = conflicts > 0 ? waste / conflicts : job->span.requests_per_weight;
}

static Job start_job(const Trace *trace, const Region *region, int64_t element) {
    // The block's shape is not known here, so only its bytes can limit the blocks per SM.
    enum { USUAL_THREADS = 256 };
    Job job = {.span = span_of(trace, region, element),
               .rule = rule_for_arch((int)trace->kernels[region->kernel].arch),
               .footprint = {.threads = USUAL_THREADS, .registers = DEFAULT_REGISTERS}};
    FOR_EACH (at, trace->instructions, trace->instruction_count)
        if (at->kernel == region->kernel) {
            job.footprint.shared_bytes = max64(job.footprint.shared_bytes, at->high);
            job.bypasses_l1 |= op_bypasses_l1(at->op);
        }
    find_scale(&job);
    return job;
}

static int64_t in_region(const Job *job, int64_t tile_wavefronts) {
    return clamped((double)job->span.region->wavefronts +
                   job->scale * (double)(tile_wavefronts - job->tile_wavefronts));
}

// Free the tile whatever it returns.
static bool find_layouts(const Job *job, int row_bytes, bool split, Found *found) {
    found->tile = tile_from_trace(&job->span, row_bytes, split);
    if (!search_layouts(&found->tile, &job->rule, SEARCH_QUICK, &found->search, &(Error){0}))
        return false;
    rank_layouts(&found->tile, &found->search, &job->rule, job->footprint, &found->by_rows);
    found->tile.flat_index = true;
    rank_layouts(&found->tile, &found->search, &job->rule, job->footprint, &found->by_index);
    return true;
}

// A small gain is not worth a change, and on one input's data it may be chance.
static bool gains_enough(const Job *job, const Cure *cure, int64_t wavefronts) {
    const Region *region = job->span.region;
    return (double)(region->wavefronts - wavefronts) >=
           (cure->data_dependent ? 0.5 : 0.1) * (double)(region->wavefronts - region->ideal);
}

static bool is_same_layout(const TileLayout *a, const TileLayout *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static int64_t bytes_to_add(const Job *job, const Tile *tile, const Choice *choice) {
    const TileLayout *layout = &choice->layout;
    // A swizzle may move an element to anywhere in the last row. A gap is counted after the last
    // element too, so that the index of the old size is the new size.
    const int64_t unused = (int64_t)tile->rows * tile->cols * tile->element - job->span.bytes;
    const int64_t bytes =
        choice->extra_bytes + (layout_swizzles(layout) ? unused : layout->gap * tile->element);
    // Part of a line would shift the arrays behind this one, and cut up the fetches that fill them.
    return job->bypasses_l1 && !layout_is_linear(layout) ? round_up(bytes, LINE_BYTES) : bytes;
}

static Suggestion suggest(const Job *job, const Found *found, const TileLayout *layout) {
    const Choice *choice = found->by_index.choices;
    while (!is_same_layout(&choice->layout, layout))
        choice++;
    const int64_t added = choice->instructions - found->by_index.plain->instructions;
    return (Suggestion){.layout = *layout,
                        .wavefronts = in_region(job, choice->wavefronts),
                        .ideal = job->span.region->ideal,
                        .extra_bytes = bytes_to_add(job, &found->tile, choice),
                        .needs_opt_in = choice->needs_opt_in,
                        .added_instructions =
                            clamped((double)added * job->span.requests_per_weight),
                        .split_wavefronts = in_region(job, choice->compiled_wavefronts)};
}

// Returns its place among the suggestions.
static int add_suggestion(Cure *cure, const Job *job, const Found *found, const Choice *choice) {
    if (!choice || !gains_enough(job, cure, in_region(job, choice->wavefronts)))
        return NO_SUGGESTION;
    size_t place = 0;
    while (place < cure->count &&
           !is_same_layout(&cure->suggestions[place].layout, &choice->layout))
        place++;
    if (place == cure->count)
        cure->suggestions[cure->count++] = suggest(job, found, &choice->layout);
    return (int)place;
}

// With its accesses kept as wide as they are, which the source can see to.
static const Choice *fewest_wavefronts(const Ranking *ranking, bool swizzles) {
    const Choice *best = NULL;
    FOR_EACH (it, ranking->choices, ranking->count)
        if (layout_swizzles(&it->layout) == swizzles && !it->layout.panel &&
            (!best || it->wavefronts < best->wavefronts))
            best = it;
    return best;
}

static Pitch pitch_for(const Job *job, int row_bytes) {
    Tile tile = tile_from_trace(&job->span, row_bytes, false);
    const Candidate best = search_longer_rows(&tile, &job->rule);
    tile_free(&tile);
    return (Pitch){.length = tile.cols,
                   .pitch = best.layout.pitch > tile.cols ? best.layout.pitch : 0,
                   .wavefronts = in_region(job, best.wavefronts)};
}

// Lanes may be several rows apart, as where each stores a float4 down a column.
static void add_shorter_rows(Cure *cure, const Job *job, int row_bytes) {
    for (row_bytes /= 2; row_bytes >= LINE_BYTES && row_bytes % job->span.widest == 0 &&
                         cure->pitch_count < MAX_PITCHES;
         row_bytes /= 2) {
        const Pitch pitch = pitch_for(job, row_bytes);
        if (pitch.pitch && gains_enough(job, cure, pitch.wavefronts))
            cure->pitches[cure->pitch_count++] = pitch;
    }
}

static void recommend(Cure *cure, const Job *job, const Found *found, int row_bytes) {
    const Choice *best =
        cure->array.takes_only_pitch ? found->by_rows.best_linear : found->by_rows.best;
    if (layout_is_linear(&best->layout) && add_suggestion(cure, job, found, best) == 0) {
        cure->pitches[cure->pitch_count++] = (Pitch){.length = found->tile.cols,
                                                     .pitch = best->layout.pitch,
                                                     .wavefronts = cure->suggestions[0].wavefronts};
        if (!cure->rows_declared)
            add_shorter_rows(cure, job, row_bytes);
    }
    FOR_EACH (it, found->by_rows.choices, found->by_rows.count)
        if (it->layout.tma_bytes &&
            (!cure->tma_bytes || in_region(job, it->wavefronts) < cure->tma_wavefronts)) {
            cure->tma_bytes = it->layout.tma_bytes;
            cure->tma_wavefronts = in_region(job, it->wavefronts);
        }
    if ((!cure->pitch_count || !cure->rows_declared) && !cure->array.takes_only_pitch)
        cure->arithmetic = add_suggestion(cure, job, found, found->by_index.best);
    const Choice *padding = fewest_wavefronts(&found->by_index, false);
    const Choice *swizzle = fewest_wavefronts(&found->by_index, true);
    add_suggestion(cure, job, found, padding);
    // One that needs a padding too is no real choice, unless it does clearly better.
    if (swizzle && (!swizzle->extra_bytes || 10 * swizzle->wavefronts < 9 * padding->wavefronts))
        add_suggestion(cure, job, found, swizzle);
}

// Scalars that the compiler joined need not stay aligned, which allows layouts that are finer.
static void try_splitting(Cure *cure, const Job *job, int row_bytes) {
    const Region *region = job->span.region;
    int64_t to_beat = region->wavefronts;
    for (size_t i = 0; i < cure->count; i++)
        to_beat = min64(to_beat, cure->suggestions[i].wavefronts);
    if (cure->sampled || cure->data_dependent || to_beat == region->ideal ||
        job->span.widest <= max64(job->span.element, BANK_BYTES))
        return;
    Found found;
    if (find_layouts(job, row_bytes, true, &found) && found.tile.granule < cure->tile.granule) {
        const Choice *best = found.by_rows.best;
        Suggestion suggestion = suggest(job, &found, &best->layout);
        suggestion.splits = true;
        suggestion.wavefronts = in_region(job, best->compiled_wavefronts);
        suggestion.ideal = min64(suggestion.wavefronts, in_region(job, found.search.ideal));
        if ((double)suggestion.wavefronts < 0.95 * (double)to_beat)
            cure->suggestions[cure->count++] = suggestion;
    }
    tile_free(&found.tile);
}

// 0 unless the array can have such rows, with every access inside one.
static int bytes_of_row(const Span *span, int64_t length) {
    const int64_t bytes = span->element * length;
    return span->declared_type && bytes > 0 && bytes < span->bytes && bytes % span->widest == 0
               ? (int)bytes
               : 0;
}

Cure search_cure(const Trace *trace, const Region *region) {
    Cure cure = {.array = find_declaration(trace, region), .arithmetic = NO_SUGGESTION};
    const Job job = start_job(trace, region, cure.array.element);
    int64_t waste_from_data = 0;
    for (size_t i = 0; i < region->count; i++) {
        const Instruction *at = &trace->instructions[region->members[i]];
        cure.sampled |= is_modelled(at) && sampled_requests(at) != at->requests;
        waste_from_data += at->data_dependent ? waste_of(at) : 0;
    }
    cure.data_dependent = waste_from_data > (region->wavefronts - region->ideal) / 2;
    cure.start = job.span.start;
    const int declared = bytes_of_row(&job.span, cure.array.row_length);
    const int row_bytes = declared ? declared : guess_row_bytes(&job.span, &job.rule);
    cure.rows_declared = declared != 0;
    Found found;
    if (find_layouts(&job, row_bytes, false, &found))
        recommend(&cure, &job, &found, row_bytes);
    tile_free(&found.tile);
    cure.tile = found.tile;
    try_splitting(&cure, &job, row_bytes);
    return cure;
}

Pitch search_pitch(const Trace *trace, const Region *region, int element_bytes, int row_length) {
    const Job job = start_job(trace, region, element_bytes);
    const int row_bytes = bytes_of_row(&job.span, row_length);
    return row_bytes ? pitch_for(&job, row_bytes) : (Pitch){.length = row_length};
}
