// A cubin does not say where its arrays lie, so they are inferred: instructions whose ranges of
// shared memory overlap are taken to use one array.
#pragma once

#include "harness/trace/trace.h"

typedef struct {
    int64_t kernel;
    int64_t low, high;
    size_t *members; // numbers of instructions
    size_t count;
    int64_t wavefronts, ideal;
} Region;

// Those that waste wavefronts, the worst first.
Region *find_wasteful_regions(const Trace *trace, size_t *count);
void regions_free(Region *regions, size_t count);
// Adds the name of the one __shared__ array that all of its lines index, if there is just one.
void add_array_name(Text *out, const Trace *trace, const Region *region);
