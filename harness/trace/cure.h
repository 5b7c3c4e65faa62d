// The search for a padding or a swizzle that suits every traced access to a region. `fix` searches
// a tile whose shape it is told; here there are only addresses, so a layout maps a flat index.
#pragma once

#include "harness/trace/regions.h"

enum { MAX_SWIZZLE_TERMS = 3 };

// In bytes from the region's start. Each term is CuTe's Swizzle<bits, base, shift>.
typedef struct {
    int row, pad; // `pad` more bytes after every `row`; 0 for none
    int term_count;
    struct {
        int bits, base, shift;
    } terms[MAX_SWIZZLE_TERMS];
} FlatLayout;

typedef struct {
    FlatLayout layout;
    int64_t wavefronts, extra_bytes;
} Suggestion;

typedef struct {
    Suggestion suggestions[2]; // the best padding and swizzle, if they help; the better first
    size_t count;
    int64_t start;       // the byte from which a layout counts
    int element;         // bytes, as far as the accesses show
    bool sampled;        // not every request was kept, so the wavefronts are estimates
    bool data_dependent; // most of the waste is
} Cure;

// Every layout is one-to-one and keeps each access whole and aligned.
Cure search_cure(const Trace *trace, const Region *region);
int32_t flat_layout_offset(const FlatLayout *layout, int32_t offset);
// Both count in elements: "pad 1 per 32" or "Swizzle<5,0,5>", and a C expression of i.
void flat_layout_add_name(Text *out, const FlatLayout *layout, int element);
void flat_layout_add_expression(Text *out, const FlatLayout *layout, int element);
