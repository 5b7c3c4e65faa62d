// Sums floats in many bins with one reading, if the keys are even and the weights of like size. In
// each round a block sends items to the queues of their buckets, which are short enough to stay in
// L2. Meanwhile its other warps add up its own queue from two rounds before.
//
// It stops at the first round that does not suit it, and the partition takes what is left.
#include "kernels/histogram/weighted/clear.cuh"
#include "kernels/histogram/weighted/exchange_send.cuh"
#include "kernels/histogram/weighted/exchange_sums.cuh"
#include "kernels/histogram/weighted/exchange_sync.cuh"
#include "kernels/histogram/weighted/guess.cuh"
#include "kernels/histogram/weighted/kernels.h"

// Fewer items are not worth moving into the totals, so they are left to the partition after all.
constexpr uint32_t LEAST_TAKEN = 1 << 22;

static __shared__ struct {
    Exponents own, of_all; // in the first round
    uint32_t last_bin_is_used;
} block_state;

template <typename Key>
static __device__ Sizes<uint32_t> fill_outboxes(const Sender<Key> &sender, uint32_t round) {
    const Filled filled = sender.fill_outboxes(round);
    if (filled.last_bin_is_used)
        atomicOr(&block_state.last_bin_is_used, 1);
    return filled.sizes;
}

// The outboxes are already full with the first round. Returns false if the block has stopped.
template <typename Key> static __device__ bool send_rounds(Sender<Key> &sender, Scale scale) {
    Exchange *exchange = &sender.pass.sorting.header->exchange;
#pragma unroll 1
    for (uint32_t round = 0;;) {
        if (!meet())
            return false;
        if (!sender.send(round))
            fail(exchange, round);
        arrive_at<SENT>();
        if (++round == sender.layout.rounds)
            return true;
        // Loads that went out any sooner would hold up the other warps' stores.
        wait_at<EMPTIED>();
        sender.find_bins(round, 0, sender.EARLY_QUADS);
        sender.load(round, sender.EARLY_QUADS, SENT_QUADS);
        sender.find_bins(round, sender.EARLY_QUADS, SENT_QUADS);
        if (!scale.holds(fill_outboxes(sender, round).of_thread()))
            fail(exchange, round);
    }
}

// By the adding warps. A queue that has been read need not be written back from L2 to memory.
static __device__ void discard_queue(const ExchangeLayout &layout, uint32_t round, uint32_t quads) {
#if __CUDA_ARCH__ >= 800
    const auto discard = [](const void *line) {
        asm volatile("discard.global.L2 [%0], 128;" ::"l"(__cvta_generic_to_global(line))
                     : "memory");
    };
    const uint32_t start = layout.queue_start(round, blockIdx.x);
    if (const uint32_t quad = (threadIdx.x - SENDING_THREADS) * QUADS_PER_LINE; quad < quads) {
        discard(&layout.queued_places[start + quad]);
        discard(&layout.queued_weights[start + quad]);
        discard(&layout.queued_weights[start + quad + QUADS_PER_LINE / 2]);
    }
#endif
}

// The sending warps have nothing else to do during the last two rounds, and so join in then.
static __device__ void add_rounds(const ExchangeSums &sums, Exchange *exchange,
                                  uint32_t first_round) {
    uint32_t quads = 0;
#pragma unroll 1
    for (uint32_t round = first_round; round < sums.layout.rounds && meet(); round++) {
        const uint32_t first_thread = round + 2 < sums.layout.rounds ? SENDING_THREADS : 0;
        discard_queue(sums.layout, round - 1, quads);
        quads = __ldcg(queued_quads(exchange, round, blockIdx.x));
        sums.add_queue(round, quads, threadIdx.x - first_thread, PACING_THREAD - first_thread);
    }
}

// By a warp, once the outboxes are full. The number of ignored keys since it was last asked.
static __device__ uint32_t take_ignored(const ExchangeLayout &layout) {
    uint32_t *cursor = layout.cursors() + layout.spare_cursor();
    const uint32_t own = *cursor - OUTBOX_ITEMS;
    *cursor = OUTBOX_ITEMS;
    return warp_add(own);
}

// By one thread of every block, which together vouch for so many items.
static __device__ void report_share(const HistogramJob &job, const WeightedPass &pass,
                                    uint32_t items, bool any_ignored) {
    report_keys(job, pass, blockIdx.x ? 1 : items - (gridDim.x - 1), any_ignored,
                block_state.last_bin_is_used);
}

// By the last warp. Returns how many items the exchange takes.
static __device__ uint32_t pace_rounds(const HistogramJob &job, const WeightedPass &pass,
                                       const ExchangeLayout &layout) {
    Exchange *exchange = &pass.sorting.header->exchange;
    const bool leads = threadIdx.x == PACING_THREAD;
    // What fills the first strip is no key, but will be counted as an ignored one.
    uint32_t ignored = blockIdx.x ? 0 : job.count - layout.items_left(0);
    uint32_t taken = 0, ignored_of_taken = 0, round = 0;
#pragma unroll 1
    for (bool suited = true; meet(suited) && round <= layout.rounds; round++) {
        const uint32_t ignored_before = ignored;
        if (round < layout.rounds)
            ignored += take_ignored(layout);
        if (round + 1 < layout.rounds)
            arrive_at<EMPTIED>();
        if (leads && round + 1 == layout.rounds)
            report_share(job, pass, job.count, ignored);
        suited = !round || receive(exchange, round - 1);
        if (round && suited) {
            taken = job.count - max(layout.items_left(round), 0);
            ignored_of_taken = ignored_before;
        }
        if (round < layout.rounds)
            announce(exchange, round);
    }
    if (taken < LEAST_TAKEN && taken < job.count)
        return 0;
    if (leads) {
        exchange->taken = taken;
        add_ignored(job, ignored_of_taken);
        if (round < layout.rounds)
            report_share(job, pass, taken, ignored_of_taken);
    }
    return taken;
}

// By the whole grid, once the outboxes hold the first round. Its weights' exponents, which count as
// an infinity's if an outbox has run over.
static __device__ Exponents agree_on_exponents(const WeightedPass &pass,
                                               const ExchangeLayout &layout, Exponents of_warp) {
    Exponents *of_blocks = pass.sorting.header->first_round;
    if (threadIdx.x % WARP == 0)
        extend(block_state.own, of_warp);
    __syncthreads();
    const bool has_bucket = threadIdx.x < layout.buckets;
    const bool ran_over =
        __syncthreads_or(has_bucket && layout.cursors()[threadIdx.x] > OUTBOX_ITEMS);
    if (threadIdx.x == 0)
        of_blocks[blockIdx.x] =
            ran_over ? Exponents{0, 0, Scale::SPECIAL_EXPONENT} : block_state.own;
    cooperative_groups::this_grid().sync();
    if (has_bucket)
        extend(block_state.of_all, of_blocks[threadIdx.x]);
    __syncthreads();
    return block_state.of_all;
}

template <typename Key>
static __global__ ONE_BLOCK_PER_SM void
weighted_exchange(const HistogramJob job, const WeightedPass pass, const ExchangeLayout layout) {
    // Weights that come this near to the least that fits will soon fall below it.
    constexpr uint32_t room_below = 4;
    const bool sends = threadIdx.x < SENDING_THREADS;
    Sender<Key> sender = {job, pass, layout};
    if (threadIdx.x < layout.buckets + WARP)
        layout.cursors()[threadIdx.x] = threadIdx.x < layout.buckets ? 0 : OUTBOX_ITEMS;
    if (threadIdx.x == 0)
        block_state = {};
    __syncthreads();
    Sizes<uint32_t> sizes;
    if (sends) {
        sender.load(0, 1, SENT_QUADS);
        sender.template load<true>(0, 0, 1);
        sender.find_bins(0, 0, SENT_QUADS);
        sizes = fill_outboxes(sender, 0);
    } else {
        ExchangeSums::clear(layout, SENDING_THREADS);
    }
    clear_for_call(job, pass);
    const Exponents first = agree_on_exponents(pass, layout, sizes.of_warp());
    const ExchangeSums sums = {layout, Scale::around(first)};
    if (!sums.scale.holds(first, room_below))
        return;

    uint32_t taken = 0;
    if (threadIdx.x >= PACING_THREAD) {
        taken = pace_rounds(job, pass, layout);
    } else {
        // Nothing can have failed by the first two meetings.
        const bool adds = sends ? send_rounds(sender, sums.scale) : meet() && meet();
        if (adds)
            add_rounds(sums, &pass.sorting.header->exchange, sends ? layout.rounds - 2 : 0);
    }
    if (__syncthreads_or(taken == job.count)) {
        // Only now, as a kernel that starts early is left with this one's small L1.
        let_next_kernel_start();
        sums.round(pass);
    } else if (__syncthreads_or(taken)) {
        sums.store_in_totals(pass);
    }
}

cudaError_t weighted_exchange_launch(const HistogramJob *job, const WeightedPass *pass) {
    const int sms = job->shape.device.sms;
    return launch_together(job->binning.key_bytes == 4 ? weighted_exchange<uint32_t>
                                                       : weighted_exchange<uint64_t>,
                           {sms, FULL_BLOCK, static_cast<int>(exchange_shared_bytes(sms))},
                           WEIGHTED_STATIC_BYTES, *job, *pass, ExchangeLayout(*job, *pass));
}
