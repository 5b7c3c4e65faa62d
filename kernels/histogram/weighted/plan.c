#include "kernels/histogram/weighted/plan.h"

#include "kernels/histogram/weighted/sorting.h"

enum {
    MAX_SCRATCH_BYTES = 600 << 20,
    // The rest is kept for sorting. This is just enough for 2^20 bins of doubles.
    MAX_TOTALS_BYTES = 560 << 20,
    // From this many slices and items on, it is faster to sort the items.
    LEAST_SORTED_SLICES = 5,
    LEAST_SORTED_ITEMS = 1 << 15,
    // Each part of the bins sorts the whole input again. Past this many, global atomics are faster.
    MAX_SORTED_PARTS = 2,
    LEAST_SORT_THREADS = 256,
    // Each slice reads the input again. Past this many, global atomics are as fast.
    MAX_WEIGHTED_SLICES = 12,
    // Slices that only widen the window stop at this many words, for the same reason.
    MAX_SLICED_WORDS = 16,
    // Loads in flight need room in L1, which shared memory takes from. So a block asks for no more
    // than this if it leaves a window of that many words.
    MODEST_SHARED_BYTES = 160 << 10,
    FEW_SPILL_ENTRIES = 256,
    // An exchange needs two rounds, and takes a few to gain on a sort.
    LEAST_EXCHANGED_ITEMS = 2 * MOST_EXCHANGING_BLOCKS * SENT_ITEMS,
    // Uniform keys then run over an outbox less than once in 10^8 times.
    MOST_MEAN_OUTBOX_ITEMS = 71,
    // The kernel's 32-bit arithmetic counts on this.
    MAX_BLOCKS_PER_CHANNEL = 500,
};

static size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t stride_of(const smemhist_request *request) {
    return request->weight_stride ? request->weight_stride : key_bytes(request->weight_type);
}

smemhist_status weighted_check(const smemhist_request *request, bool to_run) {
    if (request->channels < 1 || request->channels > SMEMHIST_MAX_CHANNELS ||
        (request->weight_type != SMEMHIST_F32 && request->weight_type != SMEMHIST_F64) ||
        stride_of(request) < key_bytes(request->weight_type) || stride_of(request) > INT32_MAX)
        return SMEMHIST_BAD_WEIGHTS;
    if (request->count > PTRDIFF_MAX / stride_of(request))
        return SMEMHIST_BAD_COUNT;
    bool usable = request->sums && (uintptr_t)request->sums % sizeof(double) == 0 &&
                  (uintptr_t)request->exact_sums % sizeof(int64_t) == 0;
    for (uint32_t channel = 0; channel < request->channels; channel++)
        usable = usable && (request->weights[channel] || !request->count);
    return usable || !to_run ? SMEMHIST_OK : SMEMHIST_BAD_POINTER;
}

static Totals totals_for(size_t weight_bytes, uint32_t bins) {
    const WeightFormat format = weight_format(weight_bytes);
    return (Totals){.bins = bins, .lowest_limb = lowest_limb(format), .limbs = limb_count(format)};
}

static size_t totals_bytes(Totals totals, uint32_t channels) {
    return TOTALS_HEADER_BYTES + totals_cells(totals, channels) * sizeof *totals.rows;
}

// Those that the caller keeps have the limbs for doubles, so its batches may be of either type.
size_t weighted_exact_sums_bytes(const smemhist_request *request) {
    return totals_bytes(totals_for(sizeof(double), request->bins), request->channels);
}

// The fewest slices that leave room for a window of `words`, or one more than there may be.
static uint32_t slices_for(const WeightedPass *pass, uint32_t words) {
    uint32_t slices = 1;
    while (slices <= MAX_WEIGHTED_SLICES && words_that_fit(pass, slices) < words)
        slices++;
    return slices;
}

static int modest_shared_bytes(const HistogramDevice *device) {
    return (int)lesser((size_t)device->shared_cap, MODEST_SHARED_BYTES) - WEIGHTED_STATIC_BYTES;
}

static void plan_shared_memory(WeightedPass *pass, const HistogramDevice *device) {
    const WeightFormat format = weight_format(pass->weight_bytes);
    const uint32_t wide = (uint32_t)lesser(widest_window(format), MAX_SLICED_WORDS);
    const int all = device->shared_cap - WEIGHTED_STATIC_BYTES;
    const int modest = modest_shared_bytes(device);
    pass->keeps_bins = true;
    pass->spill_entries = FEW_SPILL_ENTRIES;
    pass->shared_bytes = modest;
    if (words_that_fit(pass, 1) < wide)
        pass->shared_bytes = all;
    pass->least_slices = slices_for(pass, (uint32_t)format.digits);
    pass->most_slices = (uint32_t)lesser(slices_for(pass, wide), MAX_WEIGHTED_SLICES);
    if (pass->least_slices > MAX_WEIGHTED_SLICES) {
        pass->keeps_bins = false;
        pass->shared_bytes = modest;
        // Now the spills are what keeps common keys from global memory, so they get up to 2/3.
        while (pass->spill_entries * sizeof(uint32_t) * SPILL_ENTRY_WORDS * 3 <= (size_t)modest)
            pass->spill_entries *= 2;
        pass->least_slices = pass->most_slices = 1;
    }
}

// Every block clears and merges its own bins, so a short input gets no more than it can feed.
static void plan_blocks(WeightedPass *pass, size_t count, const HistogramDevice *device) {
    const size_t fed = (count / FULL_BLOCK / MOST_ITEMS_PER_BATCH + 1) * pass->most_slices;
    const size_t resident = lesser((size_t)device->sms / pass->channels, MAX_BLOCKS_PER_CHANNEL);
    const size_t blocks = lesser(fed, resident);
    pass->blocks_per_channel = (int)(blocks > pass->least_slices ? blocks : pass->least_slices);
    pass->most_slices = (uint32_t)lesser(pass->most_slices, (size_t)pass->blocks_per_channel);
}

static bool sorting_pays(const WeightedPass *pass, const smemhist_request *request) {
    return request->count >= LEAST_SORTED_ITEMS &&
           pass->totals.bins * MAX_SORTED_PARTS >= request->bins &&
           (!pass->keeps_bins || pass->least_slices >= LEAST_SORTED_SLICES);
}

// Makes the pass a partition if that fits, and gives the part of `room` that it takes.
static size_t plan_sorting(WeightedPass *pass, size_t count, const HistogramDevice *device,
                           size_t room) {
    WeightedPass sorted = *pass;
    sorted.keeps_bins = true;
    sorted.spill_entries = FEW_SPILL_ENTRIES;
    sorted.shared_bytes = modest_shared_bytes(device);
    // Even keys then give each block whole buckets.
    const uint32_t words = (uint32_t)weight_format(pass->weight_bytes).digits;
    uint32_t buckets = (uint32_t)device->sms;
    while (buckets < FULL_BLOCK && words_that_fit(&sorted, buckets) < words)
        buckets += (uint32_t)device->sms;
    sorted.least_slices = sorted.most_slices = buckets;
    // The longer a tile is, the longer its segments are, and the fewer lines they waste.
    sorted.sorting.threads = FULL_BLOCK;
    while (sorted.sorting.threads > LEAST_SORT_THREADS &&
           sort_shared_bytes(&sorted) > (uint32_t)sorted.shared_bytes)
        sorted.sorting.threads /= 2;
    // Each bucket needs a thread, and so do the items that have none.
    if (buckets >= sorted.sorting.threads ||
        sort_shared_bytes(&sorted) > (uint32_t)sorted.shared_bytes)
        return 0;
    const size_t fixed = sizeof(SortingHeader) + SCRATCH_ALIGNMENT;
    const size_t per_tile = sorted_tile_bytes(&sorted) + buckets * sizeof(Segment);
    // An input that is sorted in parts should not end each with a few blocks on an idle GPU.
    const size_t at_once = (size_t)device->sms * FULL_BLOCK / sorted.sorting.threads;
    const size_t fit = (room - fixed) / per_tile;
    sorted.sorting.tiles = (uint32_t)lesser((count - 1) / tile_items(&sorted) + 1,
                                            fit > at_once ? fit - fit % at_once : fit);
    *pass = sorted;
    return (fixed + sorted.sorting.tiles * per_tile) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
}

static bool exchange_suits(const smemhist_request *request, const HistogramDevice *device) {
    const uint32_t buckets = (uint32_t)device->sms;
    return request->channels == 1 && request->weight_type == SMEMHIST_F32 &&
           request->bins <= EXCHANGED_GROUPS * GROUP_BINS &&
           request->count >= LEAST_EXCHANGED_ITEMS && request->count <= MAX_KEYS_PER_LAUNCH &&
           SENT_ITEMS / buckets <= MOST_MEAN_OUTBOX_ITEMS && buckets <= MOST_EXCHANGING_BLOCKS &&
           exchange_shared_bytes(buckets) + WEIGHTED_STATIC_BYTES <= (uint32_t)device->shared_cap;
}

static size_t exchange_bytes(const HistogramDevice *device) {
    const size_t queues = (size_t)quads_in_all_queues((uint32_t)device->sms) * QUAD_BYTES;
    return sizeof(SortingHeader) +
           (queues + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
}

// If the totals would pass their limit, each pass takes one channel and some of its bins.
static void cut_into_passes(WeightedPass *pass) {
    Totals *totals = &pass->totals;
    const size_t limit = MAX_TOTALS_BYTES;
    if (totals_bytes(*totals, pass->channels) <= limit)
        return;
    const size_t per_bin = totals_cells(*totals, 1) / totals->bins * sizeof *totals->rows;
    const size_t most = (limit - TOTALS_HEADER_BYTES) / per_bin / WARP * WARP;
    pass->channels = 1;
    totals->bins = bins_per_part(totals->bins, (uint32_t)((totals->bins - 1) / most + 1));
}

// A partition clears the limbs that it needs, but exact sums may go on to a call without one. One
// that may round from its buckets also clears the specials, if it needs them.
static int rows_to_clear(const smemhist_request *request, const WeightedPass *pass) {
    if (request->exact_sums)
        return request->flags & SMEMHIST_ADD ? 0 : 1 + pass->totals.limbs;
    if (pass->sorting.may_round)
        return 0;
    return pass->sorting.threads ? 1 : 1 + pass->totals.limbs;
}

WeightedPlan weighted_plan(const smemhist_request *request, const Binning *binning,
                           const HistogramDevice *device) {
    const size_t weight_bytes = key_bytes(request->weight_type);
    const bool wide = request->flags & SMEMHIST_COUNTS_64;
    WeightedPass pass = {.totals = totals_for(weight_bytes, request->bins),
                         .channels = request->channels,
                         .weight_bytes = (uint32_t)weight_bytes,
                         .weight_stride = (uint32_t)stride_of(request),
                         .all_items = request->count,
                         .sums_stride = request->bins};
    cut_into_passes(&pass);
    pass.reached_bins = (uint32_t)lesser(binning->bins, pass.totals.bins);
    const bool is_whole = pass.channels == request->channels && pass.totals.bins >= request->bins;
    const size_t for_totals = request->exact_sums ? 0 : totals_bytes(pass.totals, pass.channels);

    // The scratch's size must not depend on `counts`, which may be set only later.
    WeightedPass counting = pass;
    counting.count_bytes = wide ? sizeof(uint64_t) : sizeof(uint32_t);
    plan_shared_memory(&counting, device);
    if (request->exact_sums) {
        pass.totals = counting.totals = totals_for(sizeof(double), request->bins);
        pass.channels = request->channels;
        pass.reached_bins = binning->bins;
    }
    plan_shared_memory(&pass, device);
    WeightedPlan plan = {0};
    if (sorting_pays(&pass, request))
        plan.sorting_bytes = plan_sorting(&pass, request->count, device,
                                          MAX_SCRATCH_BYTES - SCRATCH_ALIGNMENT - for_totals);
    if (plan.sorting_bytes && is_whole && pass.reached_bins == request->bins &&
        !request->exact_sums && !(request->flags & SMEMHIST_ADD)) {
        pass.sorting.may_round = request->count <= (size_t)pass.sorting.tiles * tile_items(&pass);
        pass.sorting.after_exchange = exchange_suits(request, device);
    }
    // The queues are done with before a sort starts, so the two share their room.
    if (pass.sorting.after_exchange && plan.sorting_bytes < exchange_bytes(device))
        plan.sorting_bytes = exchange_bytes(device);
    if (plan.sorting_bytes || for_totals)
        plan.scratch_bytes = SCRATCH_ALIGNMENT + plan.sorting_bytes + for_totals;
    plan.can_count = is_whole && counting.keeps_bins && !pass.sorting.threads &&
                     (wide || request->count <= UINT32_MAX);
    plan.pass = plan.can_count && request->counts ? counting : pass;
    plan.pass.cleared_rows = rows_to_clear(request, &pass);
    if (!pass.sorting.threads)
        plan_blocks(&plan.pass, request->count, device);
    return plan;
}
