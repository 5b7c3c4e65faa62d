#include "tests/fuzz/fuzz.h"

#include "harness/model/arrays.h"

#include <string.h>

static void fuzz_arrays(char *text) {
    Arrays arrays = {0};
    while (text && arrays_add(&arrays, strsep(&text, "\n"), &error)) {
    }
    arrays_add_code(&out, &arrays, 256, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_arrays);
}
