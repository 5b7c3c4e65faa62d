#include "harness/model/tile.h"

static int32_t swizzle_mask(const TileLayout *layout) {
    return ((1 << layout->bits) - 1) << layout->base;
}

int32_t layout_index(const TileLayout *layout, int32_t row, int32_t col) {
    for (uint32_t bits = (uint32_t)row; bits; bits &= bits - 1)
        col ^= layout->masks[__builtin_ctz(bits)];
    const int32_t index = row * layout->pitch + col;
    return index ^ (index >> layout->shift & swizzle_mask(layout));
}

int64_t layout_extra_bytes(const Tile *tile, const TileLayout *layout) {
    return (int64_t)tile->rows * (layout->pitch - tile->cols) * tile->element;
}

Request layout_request(const Tile *tile, const TileLayout *layout, const TileRequest *request) {
    Request placed = {request->op, request->width};
    const int lanes = op_lanes(request->op);
    for (int lane = 0; lane < LANES; lane++)
        placed.offsets[lane] =
            lane < lanes
                ? tile->element * layout_index(layout, request->rows[lane], request->cols[lane])
                : INACTIVE;
    return placed;
}

// One term for each distance that bits travel. Returns how many there are.
static int add_xor_terms(Text *out, const int32_t *masks) {
    int terms = 0;
    for (int distance = -ROW_BITS; distance < ROW_BITS; distance++) {
        int32_t targets = 0;
        for (int bit = distance > 0 ? distance : 0; bit < ROW_BITS && bit - distance < ROW_BITS;
             bit++)
            targets |= masks[bit] & 1 << (bit - distance);
        if (!targets)
            continue;
        terms++;
        if (distance == 0)
            text_add(out, " ^ (row & %d)", targets);
        else
            text_add(out, " ^ ((row %s %d) & %d)", distance > 0 ? ">>" : "<<",
                     distance > 0 ? distance : -distance, targets);
    }
    return terms;
}

void layout_add_name(Text *out, const Tile *tile, const TileLayout *layout) {
    int32_t any_mask = 0;
    for (int bit = 0; bit < ROW_BITS; bit++)
        any_mask |= layout->masks[bit];
    const bool swizzled = layout->bits || any_mask;
    if (layout->pitch > tile->cols)
        text_add(out, "pad %d%s", layout->pitch - tile->cols, swizzled ? " + " : "");
    else if (!swizzled)
        text_add(out, "plain");
    if (layout->bits)
        text_add(out, "Swizzle<%d,%d,%d>", layout->bits, layout->base, layout->shift);
    else if (any_mask)
        text_add(out, "xor");
}

void layout_add_expression(Text *out, const TileLayout *layout) {
    const int pitch = layout->pitch;
    const int col_bits = __builtin_ctz((unsigned)pitch);
    TileLayout plain = *layout;
    // A swizzle that takes row bits into column bits reads better as just that.
    if (pitch == 1 << col_bits && layout->base + layout->shift >= col_bits &&
        layout->base + layout->bits <= col_bits)
        for (; plain.bits; plain.bits--, plain.base++)
            plain.masks[plain.base + plain.shift - col_bits] = 1 << plain.base;
    Text terms = {0};
    if (plain.bits)
        text_add(out, "(row * %d + col) ^ (((row * %d + col) >> %d) & %d)", pitch, pitch,
                 plain.shift, swizzle_mask(&plain));
    else if (add_xor_terms(&terms, plain.masks))
        text_add(out, "row * %d + (col%s)", pitch, terms.bytes);
    else
        text_add(out, "row * %d + col", pitch);
    text_free(&terms);
}
