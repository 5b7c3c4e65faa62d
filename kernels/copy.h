// Filling tiles of shared memory from a matrix that stays in the L2.
#pragma once

#include "kernels/api.h"

typedef enum { COPY_LOADS, COPY_CA, COPY_CG, COPY_TENSOR } CopyMethod;

enum {
    COPY_THREADS = 256, // that read the tiles; tensor copies add a warp for each tile in flight
    COPY_CHUNK = 16,    // bytes that a thread moves at once; neighbouring threads go along a row
    COPY_TILE_BYTES = 16 << 10,
    COPY_DEPTH = 3,        // tiles in flight when the pipeline is full
    COPY_ALIGNMENT = 1024, // of each tile, as the swizzles are functions of the address
    // Several times any L1. The pitch is no power of two, to spread the rows over the L2.
    COPY_MATRIX_ROWS = 512,
    COPY_MATRIX_ROW_BYTES = 2048,
    COPY_MATRIX_PITCH = COPY_MATRIX_ROW_BYTES + 128,
};

// A tile is stored as upright strips, one after the other.
typedef struct {
    int rows, row_bytes; // their product is COPY_TILE_BYTES
    int strip_bytes;
    int padding;       // bytes after each row of a strip
    int swizzle_bytes; // 32, 64 or 128 as in a tensor map, or 0
} CopyLayout;

typedef struct {
    CopyMethod method;
    CopyLayout layout;
    int box_rows; // of a tensor copy, whose box is a strip wide
    int depth;    // tiles in flight: COPY_DEPTH, 1, or 0 to wait for tiles but copy none
    int tiles;    // a multiple of COPY_DEPTH
    int blocks;
    const char *matrix;
    uint32_t *out;
    uint64_t *clocks;
} CopyJob;

// Where a row's byte lies in the tile.
HOST_AND_DEVICE int copy_tile_offset(const CopyLayout *layout, int row, int byte) {
    const int strip_row = byte / layout->strip_bytes * layout->rows + row;
    const int offset =
        strip_row * (layout->strip_bytes + layout->padding) + byte % layout->strip_bytes;
    const int chunks = layout->swizzle_bytes / COPY_CHUNK;
    return chunks ? offset ^ (offset / 128 % chunks * COPY_CHUNK) : offset;
}

// A tile with its padding.
HOST_AND_DEVICE int copy_buffer_bytes(const CopyLayout *layout) {
    return COPY_TILE_BYTES / layout->strip_bytes * (layout->strip_bytes + layout->padding);
}

// Plain loads wait in registers, so they need only two buffers.
enum { COPY_LOAD_BUFFERS = 2, COPY_ASYNC_BUFFERS = COPY_DEPTH + 1 };

HOST_AND_DEVICE int copy_shared_bytes(const CopyJob *job) {
    const int buffers = job->method == COPY_LOADS ? COPY_LOAD_BUFFERS : COPY_ASYNC_BUFFERS;
    return buffers * copy_buffer_bytes(&job->layout) + COPY_ALIGNMENT;
}

typedef struct {
    int row, byte;
} CopyOrigin;

// Tiles go along the matrix, then down it, and round again. Block b starts at tile b.
HOST_AND_DEVICE CopyOrigin copy_tile_origin(const CopyLayout *layout, int tile) {
    const unsigned along = (unsigned)(tile * layout->row_bytes);
    const CopyOrigin origin = {
        (int)(along / COPY_MATRIX_ROW_BYTES * (unsigned)layout->rows % COPY_MATRIX_ROWS),
        (int)(along % COPY_MATRIX_ROW_BYTES)};
    return origin;
}

// As each tile arrives, thread t reads its word t * COPY_SAMPLE_STEP, counted row by row. That is
// nearly always another thread's, so the sum is right only if the barrier held.
enum { COPY_SAMPLE_STEP = 15 };

// Thread t puts out the sum of its samples, plus (2i + 1) times each word i = t, t + 256, ... of
// the last tile, counted row by row. With a depth of 0 it puts out the number of tiles.
KERNEL_API cudaError_t copy_launch(const CopyJob *job);
