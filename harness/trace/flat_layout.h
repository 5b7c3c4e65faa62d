// A padding or swizzle of an array whose shape is not known: a map of its flat byte offsets.
#pragma once

#include "harness/base/text.h"

enum { MAX_SWIZZLE_TERMS = 3 };

typedef struct {
    int row, pad; // `pad` more bytes after every `row`; 0 for none
    int term_count;
    // Each XORs `bits` bits from `base + shift` into those from `base`, as CuTe's Swizzle does.
    struct {
        int bits, base, shift;
    } terms[MAX_SWIZZLE_TERMS];
} FlatLayout;

int32_t flat_layout_offset(const FlatLayout *layout, int32_t offset);
// How much an array of that many bytes must grow.
int64_t flat_layout_extra_bytes(const FlatLayout *layout, int64_t bytes);
// Both count in elements: "pad 1 per 32" or "Swizzle<5,0,5>", and a C expression of i.
void flat_layout_add_name(Text *out, const FlatLayout *layout, int element);
void flat_layout_add_expression(Text *out, const FlatLayout *layout, int element);
