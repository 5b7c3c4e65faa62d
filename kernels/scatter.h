// Each item adds 1 and its fields to its group's totals, as particle and event codes do.
#pragma once

#include "kernels/api.h"

typedef enum { SCATTER_GLOBAL, SCATTER_SHARED, SCATTER_WARP, SCATTER_WARP_SHARED } ScatterStrategy;

enum { SCATTER_THREADS = 256, SCATTER_MAX_FIELDS = 8 };
#define SCATTER_FILTERED 0xffffffffU

typedef struct {
    ScatterStrategy strategy;
    int value_bytes, fields;
    uint32_t groups, items;
    int items_per_thread;
    const uint32_t *group_of; // or SCATTER_FILTERED
    void *values;             // field by field
    void *totals;             // each field's sums, then the counts
} ScatterJob;

static inline bool scatter_uses_shared(ScatterStrategy strategy) {
    return strategy == SCATTER_SHARED || strategy == SCATTER_WARP_SHARED;
}

HOST_AND_DEVICE size_t scatter_total_bytes(const ScatterJob *job) {
    return job->groups * (size_t)(job->fields * job->value_bytes + 4);
}

// From 0.5 to 1.5, and exact in a float.
HOST_AND_DEVICE float scatter_value(uint32_t index, uint32_t seed) {
    return 0.5F + (float)(seeded_word(index, seed) >> 10) / (1 << 22);
}

KERNEL_API cudaError_t scatter_fill_launch(const ScatterJob *job, uint32_t seed);
// Clears the totals, then adds every item.
KERNEL_API cudaError_t scatter_launch(const ScatterJob *job);
