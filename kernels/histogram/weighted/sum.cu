// Adds the weights to the exact sums. A block takes one channel, one slice of the bins and one
// stretch of the input. Blocks that share a stretch run side by side, so most find it in L2.
#include "kernels/histogram/weighted/adder.cuh"
#include "kernels/histogram/weighted/clear.cuh"
#include "kernels/histogram/weighted/guess.cuh"
#include "kernels/histogram/weighted/kernels.h"

// By each warp, past its first batch.
constexpr uint32_t PREFETCHED_ITEMS = 256;

static __device__ void merge_counts(const WeightedPass &pass, Places places) {
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < places.count; i += FULL_BLOCK) {
        const uint32_t bin = scrambled_place(places.first + i), count = shared_bins[i];
        if (!count || bin >= pass.reached_bins)
            continue;
        if (pass.count_bytes == sizeof(uint64_t))
            atomicAdd(static_cast<unsigned long long *>(pass.counts) + bin,
                      static_cast<unsigned long long>(count));
        else
            atomicAdd(static_cast<uint32_t *>(pass.counts) + bin, count);
    }
}

// Part number `part` of a range that starts on a whole batch, which each part then does too.
static __device__ ItemRange part_of(ItemRange range, uint32_t part, uint32_t parts,
                                    uint32_t batch) {
    // With at most 2^9 parts and 2^23 batches, the products fit.
    const uint32_t batches = (range.end - range.begin + batch - 1) / batch;
    return {range.begin + part * batches / parts * batch,
            min(range.begin + (part + 1) * batches / parts * batch, range.end)};
}

// Kept here, it takes no register during the main loop.
static __shared__ uint32_t block_items;

// By every block, also one that has no items.
static __device__ void wait_until_cleared(const HistogramJob &job) {
    if (job.shape.one_launch)
        cooperative_groups::this_grid().sync();
    else
        wait_for_earlier_kernels();
}

template <typename Bits, typename Batch>
static __global__ ONE_BLOCK_PER_SM void weighted_sum(const HistogramJob job,
                                                     const WeightedPass pass) {
    constexpr uint32_t warp_batch = WARP * Batch::ITEMS;
    const WeightFormat format = weight_format(sizeof(Bits));
    const uint32_t channel = blockIdx.x % pass.channels, count = job.count;
    const Column keys = {static_cast<const char *>(job.keys), job.binning.key_bytes};
    const Column weights = {pass.weights[channel], pass.weight_stride};
    let_next_kernel_start();
    if (job.shape.one_launch)
        clear_for_call(job, pass);

    const uint32_t slices = choose_slices<Bits>(pass, weights, count);
    const uint32_t number = blockIdx.x / pass.channels;
    const uint32_t slice = number % slices, bins = bins_per_part(pass.reached_bins, slices);
    const Share share = {channel,
                         slice,
                         slices,
                         number / slices,
                         pass.blocks_per_channel / slices,
                         pass.totals.first_bin + slice * bins,
                         {pass.totals.first_bin, slices * bins}};
    if (share.reader >= share.readers)
        return wait_until_cleared(job);
    const ItemRange stretch = part_of({0, count}, share.reader, share.readers, warp_batch);
    if (stretch.begin >= stretch.end)
        return wait_until_cleared(job);
    // Each warp reads on from where it was, so that sorted keys seldom change under it.
    const ItemRange range = part_of(stretch, threadIdx.x / WARP, FULL_BLOCK / WARP, warp_batch);

    // A short input is all on its way while the block gets ready.
    const Bits sample = sample_weight<Bits>(weights, stretch);
    uint32_t next = range.begin;
    Batch batch;
    batch.load(keys, weights, next, stretch.end);
    keys.prefetch_items(next + warp_batch, min(next + warp_batch + PREFETCHED_ITEMS, range.end));
    weights.prefetch_items(next + warp_batch, min(next + warp_batch + PREFETCHED_ITEMS, range.end));
    start_slots(pass, share, job.ignored);
    if (Batch::HAS_BINNER && job.binning.has_bounds)
        start_binner(job.binning, stretch.end - stretch.begin);
    const Window window = choose_window(sample, most_words(pass, slices, format));
    if (threadIdx.x == 0) {
        lay_out_slots(pass, window, format, WARP);
        block_steps = steps_of<Bits>(block_slots);
        block_items = stretch.end - stretch.begin;
    }
    __syncthreads();
    wait_until_cleared(job);

    const LaneSlots lane(block_slots, slice, slices);
    HotKeys hot;
    // On a short stretch, moving hot keys in and out costs more than it saves over a few copies.
    // All slices decide alike, since the same sample gives them the same layout.
    const bool is_short = range.end - range.begin <= warp_batch + PREFETCHED_ITEMS;
    const bool wants_hot = block_slots.copies < (is_short ? FEW_HOT_SLOTS : block_slots.hot_slots);
    // What fills the last batch is no key, but will be counted as an ignored one.
    const uint32_t filling = next < range.end ? -range.end % warp_batch : 0;
    uint32_t ignored = threadIdx.x % WARP ? 0 : -filling;
    bool last_bin_is_used = false;
    while (next < range.end) {
        uint32_t places[Batch::ITEMS];
        batch.find_bins(job.binning, next, range.end, places);
        if (block_slots.counts_ignored)
            look_at_bins(job, places, ignored, last_bin_is_used);
#pragma unroll
        for (uint32_t &place : places)
            place = scrambled_place(place);
        if (pass.count_bytes) {
            const Places counted = block_slots.counted;
#pragma unroll
            for (const uint32_t place : places)
                atomicAdd(&shared_bins[min(place - counted.first, spare_bin(counted.count))], 1U);
        }
        if (wants_hot)
            hot.update(places, next / warp_batch);
        Adder<Bits>{block_steps, lane, hot}.template add<Batch::ITEMS>(places, batch.weights);
        next += warp_batch;
        if (next >= range.end)
            break;
        batch.load(keys, weights, next, range.end);
    }
    hot.finish();
    if (block_slots.counts_ignored) {
        add_ignored_by_warp(job, ignored);
        report_block(job, pass, block_items, ignored, last_bin_is_used);
    }
    __syncthreads();
    merge_slots();
    if (threadIdx.x == 0)
        atomicOr(&pass.totals.used[blockIdx.x % pass.channels], limbs_in_use());
    merge_counts(pass, block_slots.counted);
}

cudaError_t weighted_sum_launch(const HistogramJob *job, const WeightedPass *pass) {
    const Shape shape = {pass->blocks_per_channel * static_cast<int>(pass->channels), FULL_BLOCK,
                         pass->shared_bytes};
    return with_batch(*job, *pass, [&](auto weight, auto batch) {
        const auto kernel = weighted_sum<decltype(weight), decltype(batch)>;
        return job->shape.one_launch
                   ? launch_together(kernel, shape, WEIGHTED_STATIC_BYTES, *job, *pass)
                   : launch_job(kernel, shape, Start::EARLY, *job, *pass);
    });
}
