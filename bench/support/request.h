// What `banks` and `pattern` share that needs no CUDA: their metrics, and one finding.
#pragma once

#include "bench/support/spec.h"
#include "harness/model/banks.h"

enum {
    CYCLES,
    BYTES_PER_CLOCK,
    LATENCY,
    PREDICTED,
    WAVEFRONTS,
    CONFLICTS,
    CYCLES_PREDICTED,
    INSTRUCTIONS,
    GB_PER_S
};
extern const Metric request_metrics[];

// Refuses a width that no operation has; one that only this operation lacks is a skip.
bool request_check_width(int64_t width, Error *error);
// Says how many of the rows agree with the model.
void request_agreement(const Sheet *sheet, Text *lines);
