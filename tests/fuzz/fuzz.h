// What the libFuzzer targets share. The folder of a target's name holds its seeds, and the inputs
// that once broke it.
#pragma once

#include "harness/base/encoding.h"

static Error error __attribute__((unused));
// For output that nobody reads. It is empty at the start of each input.
static Text out;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Decodes the input as a user's file would be. `parse` may change the text.
static inline int fuzz_text(const uint8_t *data, size_t size, void (*parse)(char *text)) {
    Text text = {0};
    text_clear(&out);
    if (decode_text((const char *)data, size, &text, &error))
        parse(text.bytes);
    text_free(&text);
    return 0;
}
