// Checking a file of keys before the GPU is touched.
#pragma once

#include "bench/support/spec.h"

// Reads the whole file once to check it, and gives the size of the keys that it will become.
bool histogram_check_file(const char *path, uint32_t bins, int *key_bytes, int64_t *count,
                          Error *error);
