// The sending warps of an exchange. They put their items in an outbox for each bucket, and then
// append each outbox to its bucket's queue.
#pragma once

#include "kernels/histogram/weighted/exchange_layout.cuh"
#include "kernels/histogram/weighted/exponents.cuh"
#include "kernels/histogram/weighted/items.cuh"

// What a thread has seen of its items in a round.
struct Filled {
    Sizes<uint32_t> sizes;
    bool last_bin_is_used = false;
};

template <typename Key> struct Sender {
    // So many of the next round's quads are loaded while this one's are sent. More do not fit.
    static constexpr int EARLY_QUADS = 2;

    const HistogramJob &job;
    const WeightedPass &pass;
    const ExchangeLayout &layout;
    // Read as a stream, the input does not push the queues out of L2.
    VectorBatch<Key, uint32_t, QUAD, true> quads[SENT_QUADS] = {};
    uint32_t bins[SENT_QUADS][QUAD] = {};

    // Only the first round's first quads can reach the input's end, so others need not look for it.
    template <bool IsFirst = false> __device__ void load(uint32_t round, int from, int to) {
        const Column keys = {static_cast<const char *>(job.keys), sizeof(Key)};
#pragma unroll
        for (int q = from; q < to; q++)
            quads[q].load(keys, {pass.weights[0], sizeof(float)},
                          max(layout.strip_start(round, q), 0), IsFirst ? job.count : UINT32_MAX);
    }

    // A bin takes half the registers of a long key. A quad with no strip has only ignored ones.
    __device__ void find_bins(uint32_t round, int from, int to) {
#pragma unroll
        for (int q = from; q < to; q++) {
            const bool has_strip = layout.strip_start(round, q) >= 0;
#pragma unroll
            for (int i = 0; i < QUAD; i++) {
                bins[q][i] = has_strip ? own_bin(quads[q].keys[i]) : NO_BIN;
                // Or else the compiler puts it off until the bin is needed.
                asm volatile("" : "+r"(bins[q][i]));
            }
        }
    }

    __device__ void put_quad(int q, bool has_strip, Filled &filled) const {
        uint32_t buckets[QUAD], places[QUAD], before[QUAD];
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            const uint32_t bin = bins[q][i];
            const bool has_bin = bin < job.binning.bins;
            buckets[i] = layout.bucket_of(bin, places[i]);
            before[i] = atomicAdd(layout.cursors() + (has_bin ? buckets[i] : layout.spare_cursor()),
                                  has_strip);
            filled.last_bin_is_used |= bin == job.binning.bins - 1;
        }
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            const uint32_t position = buckets[i] * OUTBOX_ITEMS + before[i];
            if (before[i] < OUTBOX_ITEMS) {
                layout.outbox_weights()[position] = quads[q].weights[i];
                layout.outbox_places()[position] = places[i];
            }
            filled.sizes.take(quads[q].weights[i]);
        }
    }

    __device__ Filled fill_outboxes(uint32_t round) const {
        Filled filled;
#pragma unroll
        for (int q = 0; q < SENT_QUADS; q++)
            put_quad(q, layout.strip_start(round, q) >= 0, filled);
        return filled;
    }

    // Lane i has the bucket that this gives for i.
    static __device__ uint32_t warps_bucket(uint32_t i) {
        return threadIdx.x / WARP + i * SENDING_WARPS;
    }

    // Copies each lane's outbox of `length` quads to its queue, after the `before` that are there.
    __device__ void copy_outboxes(uint32_t round, uint32_t length, uint32_t before) const {
        constexpr int at_once = 3;
        const uint32_t lane = threadIdx.x % WARP;
#pragma unroll 1
        for (uint32_t first = 0; warps_bucket(first) < layout.buckets; first += at_once) {
            float4 weights[at_once] = {};
            uint2 places[at_once] = {};
            bool has_quad[at_once];
#pragma unroll
            for (int i = 0; i < at_once; i++) {
                const uint32_t from = warps_bucket(first + i) * OUTBOX_QUADS + lane;
                has_quad[i] = lane < __shfl_sync(ALL_LANES, length, first + i);
                if (has_quad[i]) {
                    weights[i] = reinterpret_cast<const float4 *>(layout.outbox_weights())[from];
                    places[i] = reinterpret_cast<const uint2 *>(layout.outbox_places())[from];
                }
            }
#pragma unroll
            for (int i = 0; i < at_once; i++) {
                const uint32_t to = layout.queue_start(round, warps_bucket(first + i)) +
                                    __shfl_sync(ALL_LANES, before, first + i) + lane;
                if (has_quad[i]) {
                    layout.queued_weights[to] = weights[i];
                    layout.queued_places[to] = places[i];
                }
            }
        }
    }

    // After a barrier. Returns false if the lane's outbox has run over.
    __device__ bool send(uint32_t round) {
        const uint32_t bucket = warps_bucket(threadIdx.x % WARP);
        uint32_t items = 0, length = 0, before = 0;
        if (bucket < layout.buckets) {
            items = layout.cursors()[bucket];
            layout.cursors()[bucket] = 0;
            length = items <= OUTBOX_ITEMS ? (items + QUAD - 1) / QUAD : 0;
            before = atomicAdd(queued_quads(&pass.sorting.header->exchange, round, bucket), length);
#pragma unroll 1
            for (uint32_t i = items; i < length * QUAD; i++) {
                layout.outbox_weights()[bucket * OUTBOX_ITEMS + i] = 0;
                layout.outbox_places()[bucket * OUTBOX_ITEMS + i] = 0;
            }
        }
        __syncwarp();
        load(round + 1, 0, EARLY_QUADS);
        copy_outboxes(round, length, before);
        return items <= OUTBOX_ITEMS;
    }
};
