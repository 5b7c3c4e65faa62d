// Where an exchange keeps what: the bins' buckets, the items' rounds, the queues and shared memory.
#pragma once

#include "kernels/histogram/bins.cuh"
#include "kernels/histogram/weighted/sorting.h"

// The warps that send come first, then those that add, and the last keeps step with other blocks.
constexpr uint32_t SENDING_THREADS = SENDING_WARPS * WARP;
constexpr uint32_t PACING_THREAD = FULL_BLOCK - WARP;

// A strip is the items that a warp loads at once.
constexpr uint32_t STRIP_ITEMS = WARP * QUAD;

// Multiplying by the first spreads any stretch of groups evenly, and the second undoes that.
constexpr uint32_t SPREAD = 162013, UNSPREAD = 8053;
static_assert(SPREAD * UNSPREAD % EXCHANGED_GROUPS == 1);

// Gives the low bits, which choose the bank, some of the high ones. It is its own inverse.
__device__ inline uint32_t folded(uint32_t group) {
    static_assert(EXCHANGED_GROUPS == 1 << 18);
    return group ^ group >> 9;
}

struct ExchangeLayout {
    uint32_t buckets, groups; // of each
    uint32_t per_group;       // 2^32 over that, as a division would be slow
    uint32_t strips, rounds, queue_quads;
    // Shared memory has a row for each word of the sums, and these come after them. The sending
    // warps have no registers to spare for working them out.
    uint32_t row, weights_at, places_at, cursors_at;
    float4 *queued_weights;
    uint2 *queued_places;

    ExchangeLayout(const HistogramJob &job, const WeightedPass &pass)
        : buckets(job.shape.device.sms), groups(groups_per_bucket(buckets)),
          per_group(UINT32_MAX / groups + 1), strips((job.count - 1) / STRIP_ITEMS + 1),
          rounds((job.count - 1) / (buckets * SENT_ITEMS) + 1),
          queue_quads(quads_per_queue(buckets)), row(groups * GROUP_BINS),
          weights_at(EXCHANGED_WORDS * row), places_at(weights_at + buckets * OUTBOX_ITEMS),
          cursors_at(places_at + buckets * OUTBOX_ITEMS / 2),
          queued_weights(reinterpret_cast<float4 *>(pass.sorting.header + 1)),
          queued_places(reinterpret_cast<uint2 *>(queued_weights + quads_in_all_queues(buckets))) {
    }

    // A group's bins lie far apart in their bucket, so that strided keys still use every bank.
    __device__ uint32_t bucket_of(uint32_t bin, uint32_t &place) const {
        const uint32_t group = folded(bin / GROUP_BINS * SPREAD % EXCHANGED_GROUPS);
        const uint32_t bucket = __umulhi(group, per_group);
        place = group + (bin % GROUP_BINS - bucket) * groups;
        return bucket;
    }

    // By the whole block. Calls `use` with each of its bins below `bins`, and that bin's place.
    template <typename Use> __device__ void for_own_bins(uint32_t bins, Use use) const {
#pragma unroll 2
        for (uint32_t i = threadIdx.x; i < row; i += FULL_BLOCK) {
            const uint32_t group = blockIdx.x * groups + i / GROUP_BINS, member = i % GROUP_BINS;
            const uint32_t bin = folded(group) * UNSPREAD % EXCHANGED_GROUPS * GROUP_BINS + member;
            if (group < EXCHANGED_GROUPS && bin < bins)
                use(bin, member * groups + i / GROUP_BINS);
        }
    }

    // The rounds go backwards from the input's end. This is how many items so many of them leave.
    __device__ int items_left(uint32_t rounds_done) const {
        return strips * STRIP_ITEMS - rounds_done * buckets * SENT_ITEMS;
    }

    // The first item of a sending warp's strip. It is negative where the last round has none.
    __device__ int strip_start(uint32_t round, int quad) const {
        const uint32_t number = (quad * buckets + blockIdx.x) * SENDING_WARPS + threadIdx.x / WARP;
        return items_left(round) - static_cast<int>((number + 1) * STRIP_ITEMS);
    }

    __device__ uint32_t queue_start(uint32_t round, uint32_t bucket) const {
        return (round % QUEUE_SETS * buckets + bucket) * queue_quads;
    }

    __device__ uint32_t *outbox_weights() const {
        return shared_bins + weights_at;
    }

    __device__ uint16_t *outbox_places() const {
        return reinterpret_cast<uint16_t *>(shared_bins + places_at);
    }

    __device__ uint32_t *cursors() const {
        return shared_bins + cursors_at;
    }

    // It starts from OUTBOX_ITEMS, so what it counts is stored nowhere.
    __device__ uint32_t spare_cursor() const {
        return buckets + threadIdx.x % WARP;
    }
};

__device__ inline uint32_t *queued_quads(Exchange *exchange, uint32_t round, uint32_t bucket) {
    return &exchange
                ->queued_quads[round % QUEUE_SETS][bucket % SENDING_WARPS][bucket / SENDING_WARPS];
}
