// A histogram's keys on the device, with their true counts worked out on the host.
#pragma once

#include "bench/benchmarks.h"
#include "kernels/histogram/histogram.h"

enum { MAX_BINS = 1 << 20 };

// Sets job->keys from a distribution's name or a file's path. The counts last until the next call.
bool histogram_load_keys(Trial *trial, const char *data, HistogramJob *job,
                         const uint32_t **counts);

// Reads the whole file once to check it, and gives the size of the keys that it will become.
bool histogram_check_file(const char *path, uint32_t bins, int *key_bytes, int64_t *count,
                          Error *error);
