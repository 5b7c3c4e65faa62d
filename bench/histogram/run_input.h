// A histogram's keys on the device, with their true counts worked out on the host.
#pragma once

#include "bench/histogram/strategy.h"
#include "bench/support/run.h"
#include "kernels/histogram/histogram.h"

// Trial.cache: strategies vary fastest, so the last input is nearly always the next one too.
typedef struct {
    Text name;
    void *tile;
    size_t tile_keys;
    uint32_t counts[MAX_BINS];
} LastInput;

void histogram_free_input(void *cache);

// Sets job->keys from a distribution's name or a file's path. The counts last until the next call.
bool histogram_load_keys(Trial *trial, const char *data, HistogramJob *job,
                         const uint32_t **counts);
