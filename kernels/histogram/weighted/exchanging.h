// The sizes of an exchange, in which each block owns a bucket's sums from start to end, and the
// blocks send each other their items in rounds.
#pragma once

#include "kernels/histogram/weighted/pass.h"

enum {
    // Bins go to buckets in groups, whose sums fill a sector.
    GROUP_BINS = 4,
    EXCHANGED_GROUPS = 1 << 18,
    EXCHANGED_WORDS = 3, // of each sum

    MOST_EXCHANGING_BLOCKS = 256,

    // Items are loaded, sent and added in fours.
    QUAD = 4,
    QUAD_BYTES = QUAD * (sizeof(float) + sizeof(uint16_t)),
    SENDING_WARPS = 16,
    SENT_QUADS = 4, // by each of their threads in a round
    SENT_ITEMS = SENDING_WARPS * WARP * SENT_QUADS * QUAD,
    // What a block can send to a bucket in a round. An odd number spreads the outboxes' banks.
    OUTBOX_QUADS = 31,
    OUTBOX_ITEMS = OUTBOX_QUADS * QUAD,
    // A block adds a round two after it sent it, and may be two rounds behind another block.
    QUEUE_SETS = 5,
    QUADS_PER_LINE = 16, // of places in the cache
};

// What the blocks tell each other. It starts as zeros.
typedef struct {
    // A bucket's is under the warp that sends to it, so that each warp's atomics have a cache line.
    uint32_t queued_quads[QUEUE_SETS][SENDING_WARPS][WARP];
    uint32_t arrivals[QUEUE_SETS]
                     [WARP]; // of each block in all of a set's rounds, in the first word
    uint32_t failure;        // the complement of the first round that failed
    uint32_t taken;          // in the end, how many of the last items are left to no other kernel
} Exchange;

HOST_AND_DEVICE uint32_t groups_per_bucket(uint32_t buckets) {
    return (EXCHANGED_GROUPS + buckets - 1) / buckets;
}

// The sums, the outboxes and their cursors. Each lane has a spare cursor for ignored keys.
HOST_AND_DEVICE uint32_t exchange_shared_bytes(uint32_t buckets) {
    const uint32_t sums = groups_per_bucket(buckets) * GROUP_BINS * EXCHANGED_WORDS;
    return (sums + buckets + WARP) * (uint32_t)sizeof(uint32_t) +
           buckets * OUTBOX_QUADS * QUAD_BYTES;
}

// A queue has room for a full outbox from every block.
HOST_AND_DEVICE uint32_t quads_per_queue(uint32_t buckets) {
    return (buckets * OUTBOX_QUADS + QUADS_PER_LINE - 1) / QUADS_PER_LINE * QUADS_PER_LINE;
}

HOST_AND_DEVICE uint32_t quads_in_all_queues(uint32_t buckets) {
    return QUEUE_SETS * buckets * quads_per_queue(buckets);
}
