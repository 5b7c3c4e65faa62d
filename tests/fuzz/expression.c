#include "tests/fuzz/fuzz.h"

#include "harness/model/reasons.h"
#include "harness/model/request_input.h"

#include <string.h>

static void describe(const Request *request) {
    add_reasons(&out, request);
    draw_in_text(&out, request, true);
    draw_as_svg(&out, request);
}

static void fuzz_expression(char *text) {
    Request request = {OP_LOAD, 8};
    const char *index = strsep(&text, "\n");
    if (request_from_index(&request, index, text ? text : "1", &error))
        describe(&request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_expression);
}
