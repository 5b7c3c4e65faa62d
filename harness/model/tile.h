// A two-dimensional tile, the ways it is accessed, and the layouts it can have.
#pragma once

#include "harness/base/text.h"
#include "harness/model/banks.h"

enum { MAX_ACCESSES = 16, MAX_STEPS = 4096, ROW_BITS = 18 };

typedef struct {
    Op op;
    int width;
    char *row, *col; // expressions of lane and i
} TileAccess;

// One step of one access; `weight` counts the requests that it stands for.
typedef struct {
    Op op;
    int width, weight;
    int32_t rows[LANES], cols[LANES];
} TileRequest;

typedef struct {
    int rows, cols, element, steps;
    int granule; // elements that the widest access keeps together
    TileAccess accesses[MAX_ACCESSES];
    size_t access_count;
    TileRequest *requests; // access by access, step by step
    size_t request_count;
} Tile;

// `shape` is ROWSxCOLS. Free the tile whatever these return.
bool tile_start(Tile *tile, const char *shape, int element, int steps, Error *error);
// OP[/BYTES]:ROW_EXPR,COL_EXPR
bool tile_add_access(Tile *tile, const char *text, Error *error);
void tile_free(Tile *tile);

// The element index is row * pitch + (col ^ the masks of the row's set bits), and then CuTe's
// Swizzle<bits, base, shift>: `bits` bits from `base + shift` are XORed into those from `base`.
typedef struct {
    int pitch;
    int bits, base, shift;
    int32_t masks[ROW_BITS];
} TileLayout;

int32_t layout_index(const TileLayout *layout, int32_t row, int32_t col);
int64_t layout_extra_bytes(const Tile *tile, const TileLayout *layout);
Request layout_request(const Tile *tile, const TileLayout *layout, const TileRequest *request);
// "plain", "pad 1", "Swizzle<3,3,3>" or "xor".
void layout_add_name(Text *out, const Tile *tile, const TileLayout *layout);
// A C expression of row and col.
void layout_add_expression(Text *out, const TileLayout *layout);
