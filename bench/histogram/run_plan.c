#include "bench/histogram/run_plan.h"

HistogramLaunch strategy_launcher(Strategy strategy) {
    static const HistogramLaunch launchers[] = {
        [STRATEGY_READ] = histogram_read_launch,
        [STRATEGY_CUB] = histogram_cub_launch,
        [STRATEGY_GLOBAL] = histogram_global_launch,
        [STRATEGY_AGGREGATED] = histogram_aggregated_launch,
        [STRATEGY_BLOCK] = histogram_block_launch,
        [STRATEGY_OPTIN] = histogram_block_launch,
        [STRATEGY_WARP] = histogram_warp_launch,
        [STRATEGY_LANE] = histogram_lane_launch,
        [STRATEGY_SCRAMBLED] = histogram_scrambled_launch,
        [STRATEGY_SLICED] = histogram_sliced_launch,
        [STRATEGY_PACKED16] = histogram_packed16_launch,
        [STRATEGY_PACKED8] = histogram_packed8_launch,
        [STRATEGY_PARTITION] = histogram_partition_launch,
        [STRATEGY_CLUSTER] = histogram_cluster_launch,
    };
    return launchers[strategy];
}

enum { MAX_CLUSTER_BLOCKS = 8 };

static int scrambled_bytes(int64_t words) {
    return (int)round_up(4 * ((int64_t)scrambled_place((uint32_t)words - 1) + 1), 16);
}

// The fewest equal slices that fit a block, with a spare word for each lane.
static void cut_slices(HistogramJob *job, int counters_per_word, const DeviceLimits *device) {
    job->slices = 0;
    do {
        job->slices++;
        job->slice_bins = (uint32_t)round_up(round_up(job->bins, job->slices) / job->slices, WARP);
        job->shared_bytes = scrambled_bytes(job->slice_bins / (uint32_t)counters_per_word + WARP);
    } while (job->shared_bytes > device->shared_opt_in);
}

// Slices of a power of two: the largest that fit, and at least `fewest` of them. Returns how many.
static int cut_powers(HistogramJob *job, uint32_t fewest, const DeviceLimits *device) {
    job->slice_bins = WARP;
    while (job->slice_bins * fewest < job->bins &&
           scrambled_bytes(2 * (int64_t)job->slice_bins) <= device->shared_opt_in)
        job->slice_bins *= 2;
    job->shared_bytes = scrambled_bytes(job->slice_bins);
    return (int)((job->bins - 1) / job->slice_bins + 1);
}

static bool shape_cluster(HistogramJob *job, const DeviceLimits *device, Error *why_not) {
    const int needed = cut_powers(job, 2, device);
    for (job->slices = 2; job->slices < needed;)
        job->slices *= 2;
    return needs_arch(device, 90, "a cluster", why_not) &&
           (needed <= MAX_CLUSTER_BLOCKS ||
            FAIL(why_not, "a cluster holds %u bins", MAX_CLUSTER_BLOCKS * job->slice_bins));
}

static bool shape_partition(HistogramJob *job, const DeviceLimits *device, Error *why_not) {
    const int buckets = cut_powers(job, 1, device);
    job->shared_bytes = (int)max64(job->shared_bytes, PARTITION_SORT_BYTES);
    job->scratch_bytes = histogram_partition_scratch(job->count);
    if (job->key_bytes != 4)
        return FAIL(why_not,
                    "the partition pass narrows u32 keys to 16 bits, so it takes only u32");
    return buckets <= PARTITION_BUCKETS || FAIL(why_not, "one partition pass reaches %u bins here",
                                                PARTITION_BUCKETS * job->slice_bins);
}

static bool shape_memory(Strategy strategy, HistogramJob *job, const DeviceLimits *device,
                         Error *why_not) {
    switch (strategy) {
    case STRATEGY_AGGREGATED:
        return needs_arch(device, 70, "matching keys across a warp", why_not);
    case STRATEGY_BLOCK:
    case STRATEGY_OPTIN:
        job->shared_bytes = (int)round_up(4 * (int64_t)job->bins, 16);
        return strategy == STRATEGY_OPTIN || job->shared_bytes <= device->shared_per_block ||
               FAIL(why_not,
                    "it needs %d bytes of shared memory, and without opt-in a block has %d",
                    job->shared_bytes, device->shared_per_block);
    case STRATEGY_WARP:
    case STRATEGY_LANE:
        job->shared_bytes = 4 * WARP * (int)job->bins;
        return true;
    case STRATEGY_SCRAMBLED:
        job->shared_bytes = scrambled_bytes(job->bins);
        return true;
    case STRATEGY_SLICED:
    case STRATEGY_PACKED16:
    case STRATEGY_PACKED8:
        cut_slices(job, 1 << (strategy - STRATEGY_SLICED), device);
        return true;
    case STRATEGY_PARTITION:
        return shape_partition(job, device, why_not);
    case STRATEGY_CLUSTER:
        return shape_cluster(job, device, why_not);
    default:
        return true;
    }
}

bool shape_strategy(Strategy strategy, HistogramJob *job, const DeviceLimits *device,
                    Error *why_not) {
    job->slices = 1;
    job->shared_bytes = 0;
    if (!shape_memory(strategy, job, device, why_not) ||
        !fits_block(device, job->shared_bytes, why_not))
        return false;
    const bool two_fit = strategy < STRATEGY_SLICED && device->threads_per_sm >= 2 * FULL_BLOCK &&
                         2 * (job->shared_bytes + device->shared_reserved) <= device->shared_per_sm;
    // Every block clears and merges its own bins, so a small input gets no more than it can feed.
    const int64_t bytes = (int64_t)job->count * job->key_bytes;
    const int64_t fed = round_up(bytes, 16 * (int64_t)FULL_BLOCK) / (16 * (int64_t)FULL_BLOCK);
    const int per_sm = two_fit && fed >= 16 * (int64_t)device->sms ? 2 : 1;
    job->blocks = job->slices * (int)max64(1, min64(fed, per_sm * device->sms / job->slices));
    return true;
}

// 0 if the strategy cannot run.
static int slices_of(Strategy strategy, const HistogramJob *job, const DeviceLimits *device) {
    HistogramJob trial = *job;
    return shape_strategy(strategy, &trial, device, &(Error){0}) ? trial.slices : 0;
}

Strategy choose_strategy(const HistogramJob *job, const DeviceLimits *device) {
    if (job->bins <= 256 && slices_of(STRATEGY_LANE, job, device))
        return STRATEGY_LANE;
    if (slices_of(STRATEGY_SCRAMBLED, job, device))
        return STRATEGY_SCRAMBLED;
    // Each slice reads all the keys again. That is cheap while there are few slices or few keys.
    const int64_t bytes = (int64_t)job->count * job->key_bytes;
    const int slices = slices_of(STRATEGY_SLICED, job, device);
    if (slices <= 2 || slices * bytes <= 256 * MIB)
        return STRATEGY_SLICED;
    // A partition pass costs about as much as five slices, and more to merge.
    if (slices_of(STRATEGY_PACKED16, job, device) <= 4 || bytes < 128 * MIB ||
        !slices_of(STRATEGY_PARTITION, job, device))
        return STRATEGY_PACKED16;
    return STRATEGY_PARTITION;
}
