// The search for a padding or a swizzle that suits every traced access to a region. `fix` searches
// a tile whose shape it is told; here there are only addresses.
#pragma once

#include "harness/trace/flat_layout.h"
#include "harness/trace/regions.h"

typedef struct {
    FlatLayout layout;
    int64_t wavefronts, ideal, extra_bytes;
    bool splits; // it breaks up the wide loads and stores, which the compiler may have joined
} Suggestion;

typedef struct {
    // The best padding and swizzle, if they help, with the better first. Then one that splits, if
    // that is better still.
    Suggestion suggestions[3];
    size_t count;
    int64_t start;       // the byte from which a layout counts
    int element;         // bytes, as far as the accesses show
    bool sampled;        // not every request was kept, so the wavefronts are estimates
    bool data_dependent; // most of the waste is
} Cure;

// Every layout is one-to-one, and keeps each access whole and aligned unless it `splits`.
Cure search_cure(const Trace *trace, const Region *region);
