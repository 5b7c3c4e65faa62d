#include "harness/trace/flat_layout.h"

#include "harness/base/number.h"

int32_t flat_layout_offset(const FlatLayout *layout, int32_t offset) {
    int32_t placed = layout->pad ? offset + offset / layout->row * layout->pad : offset;
    for (int i = 0; i < layout->term_count; i++)
        placed ^= offset >> layout->terms[i].shift & ((1 << layout->terms[i].bits) - 1)
                                                         << layout->terms[i].base;
    return placed;
}

int64_t flat_layout_extra_bytes(const FlatLayout *layout, int64_t bytes) {
    if (layout->pad)
        return round_up(bytes, layout->row) / layout->row * layout->pad;
    // A swizzle moves bytes within aligned blocks, so the last block must be whole.
    int64_t block = 1;
    for (int i = 0; i < layout->term_count; i++)
        block = max64(block, 1 << (layout->terms[i].base + layout->terms[i].bits));
    return round_up(bytes, block) - bytes;
}

void flat_layout_add_name(Text *out, const FlatLayout *layout, int element) {
    if (layout->pad)
        text_add(out, "pad %d per %d", layout->pad / element, layout->row / element);
    else if (layout->term_count == 1 && layout->terms[0].shift >= layout->terms[0].bits)
        text_add(out, "Swizzle<%d,%d,%d>", layout->terms[0].bits,
                 layout->terms[0].base - __builtin_ctz((unsigned)element), layout->terms[0].shift);
    else
        text_add(out, "xor");
}

void flat_layout_add_expression(Text *out, const FlatLayout *layout, int element) {
    text_add(out, "i");
    if (layout->pad)
        text_add(out, " + i / %d", layout->row / element);
    if (layout->pad > element)
        text_add(out, " * %d", layout->pad / element);
    for (int i = 0; i < layout->term_count; i++)
        text_add(out, " ^ ((i >> %d) & %d)", layout->terms[i].shift,
                 (((1 << layout->terms[i].bits) - 1) << layout->terms[i].base) / element);
}
