#include "harness/model/tile.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"

#include <stdlib.h>

static TileRequest split_rows(Tile *tile, const Request *request) {
    const int32_t row = tile->cols * tile->element;
    TileRequest split = {.op = request->op, .width = request->width};
    int32_t reach = 0;
    for (int lane = 0; lane < LANES; lane++) {
        const int32_t offset = request->offsets[lane];
        split.rows[lane] = offset == INACTIVE ? INACTIVE : offset / row;
        split.bytes[lane] = offset == INACTIVE ? 0 : offset % row;
        reach = (int32_t)max64(reach, split.bytes[lane] + request->width);
    }
    tile->used_cols = (int)max64(tile->used_cols, (reach + tile->element - 1) / tile->element);
    return split;
}

static bool add_access(Tile *tile, Access *access, Error *error) {
    Requests requests;
    const bool ok = block_requests(tile->block, access, ALIGNED_IN_ROW, &requests, error);
    if (ok) {
        TileAccess *added = &tile->accesses[tile->access_count++];
        *added = (TileAccess){.access = access,
                              .requests = allocate(requests.count, sizeof(TileRequest)),
                              .merge = find_merge(tile->block, access, &requests)};
        for (size_t i = 0; i < requests.count; i++)
            added->requests[i] = split_rows(tile, &requests.items[i]);
        tile->request_count = requests.count;
        tile->granule = (int)max64(tile->granule, access->width / tile->element);
    }
    free(requests.items);
    return ok;
}

bool tile_create(Block *block, const Declaration *array, Tile *tile, Error *error) {
    *tile = (Tile){.block = block,
                   .array = array,
                   .rows = (int)(array_bytes_from(array, 0) / row_bytes(array)),
                   .cols = (int)(row_bytes(array) / array->type.size),
                   .element = (int)array->type.size,
                   .granule = 1};
    if (array->unsized)
        return FAIL(error, "a layout depends on the array's size; give it, as in %s[1024]",
                    array->name);
    if (op_width_problem(OP_LOAD, tile->element))
        return FAIL(error,
                    "an element is 1, 2, 4, 8 or 16 bytes, not %d; declare %s by its members, as "
                    "in float %s[256][3]",
                    tile->element, array->name, array->name);
    for (size_t i = 0; i < block->access_count; i++)
        if (block->accesses[i].array == array && !add_access(tile, &block->accesses[i], error))
            return false;
    return true;
}

void tile_free(Tile *tile) {
    for (size_t i = 0; i < tile->access_count; i++)
        free(tile->accesses[i].requests);
    *tile = (Tile){0};
}

// The bits of a row that have a mask.
static uint32_t masked_bits(const TileLayout *layout) {
    uint32_t bits = 0;
    for (int bit = 0; bit < ROW_BITS; bit++)
        bits |= (uint32_t)(layout->masks[bit] != 0) << bit;
    return bits;
}

// The part of the index that follows the masks.
static int32_t index_after_masks(const Tile *tile, const TileLayout *layout, int32_t row,
                                 int32_t col) {
    const int32_t within = col & (layout->panel - 1);
    const int32_t index = layout->panel ? (col - within) * tile->rows + row * layout->panel + within
                                        : row * layout->pitch + col;
    const int32_t moved = index >> layout->shift & ((1 << layout->bits) - 1) << layout->base;
    return (index ^ moved) + (index >> layout->gap_shift) * layout->gap;
}

int32_t layout_index(const Tile *tile, const TileLayout *layout, int32_t row, int32_t col) {
    for (uint32_t bits = (uint32_t)row; bits; bits &= bits - 1)
        col ^= layout->masks[__builtin_ctz(bits)];
    return index_after_masks(tile, layout, row, col);
}

// The search spends its time here, so each loop is one that the compiler can vectorise.
Request layout_request(const Tile *tile, const TileLayout *layout, const TileRequest *request) {
    const int shift = __builtin_ctz((unsigned)tile->element);
    Request placed = {.op = request->op, .width = request->width};
    int32_t cols[LANES];
    for (int lane = 0; lane < LANES; lane++)
        cols[lane] = request->bytes[lane] >> shift;
    for (uint32_t bits = masked_bits(layout); bits; bits &= bits - 1)
        for (int bit = __builtin_ctz(bits), lane = 0; lane < LANES; lane++)
            cols[lane] ^= -(request->rows[lane] >> bit & 1) & layout->masks[bit];
    for (int lane = 0; lane < LANES; lane++) {
        const int32_t row = request->rows[lane];
        const int32_t offset = index_after_masks(tile, layout, row, cols[lane]) * tile->element +
                               (request->bytes[lane] & (tile->element - 1));
        placed.offsets[lane] = row == INACTIVE ? INACTIVE : offset;
    }
    return placed;
}

int64_t layout_elements(const Tile *tile, const TileLayout *layout) {
    const int64_t elements = (int64_t)tile->rows * layout->pitch;
    return elements + ((elements - 1) >> layout->gap_shift) * layout->gap;
}

int64_t layout_extra_bytes(const Tile *tile, const TileLayout *layout) {
    return (layout_elements(tile, layout) - (int64_t)tile->rows * tile->cols) * tile->element;
}

bool layout_swizzles(const TileLayout *layout) {
    return layout->bits || masked_bits(layout);
}

bool layout_is_linear(const TileLayout *layout) {
    return !layout_swizzles(layout) && !layout->gap && !layout->panel;
}
