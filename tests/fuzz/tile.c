#include "tests/fuzz/fuzz.h"

#include "harness/base/number.h"
#include "harness/model/reasons.h"
#include "harness/model/tile.h"

#include <string.h>

// The layout search would take seconds an input here, so the property tests cover it instead.
static void fuzz_tile(char *text) {
    Tile tile;
    bool ok = tile_start(&tile, strsep(&text, "\n"), 4, 2, &error);
    while (ok && text)
        ok = tile_add_access(&tile, strsep(&text, "\n"), &error);
    for (size_t i = 0; ok && i < tile.request_count; i++) {
        const TileLayout plain = {(int)round_up(tile.cols, tile.granule)};
        const Request request = layout_request(&tile, &plain, &tile.requests[i]);
        add_reasons(&out, &request);
    }
    tile_free(&tile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_tile);
}
