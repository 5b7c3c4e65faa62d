#include "tests/fuzz/request.h"

#include "harness/base/number.h"
#include "harness/model/tile.h"

#include <string.h>

// The layout search would take seconds an input here, so the property tests cover it instead.
static void fuzz_tile(char *text) {
    Block *block = block_create();
    Tile tile = {0};
    bool ok = block_add_tile(block, strsep(&text, "\n"), 4, 2, &error);
    while (ok && text)
        ok = block_add_tile_access(block, strsep(&text, "\n"), &error);
    ok = ok && tile_create(block, block->arrays, &tile, &error);
    for (size_t i = 0; ok && i < tile.access_count; i++) {
        const TileLayout plain = {.pitch = (int)round_up(tile.cols, tile.granule)};
        const Request request = layout_request(&tile, &plain, tile.accesses[i].requests);
        describe_request(&request);
    }
    tile_free(&tile);
    block_free(block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_tile);
}
