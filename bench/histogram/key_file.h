// The user's own keys: a NumPy .npy file of integers, or raw little-endian ones.
#pragma once

#include "harness/base/error.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *path;
    FILE *stream;
    bool is_npy, big_endian, is_signed;
    int item_bytes;
    uint64_t count, taken;
} KeyFile;

// `raw_bytes` is the size of a key if the file turns out to be raw.
bool key_file_open(KeyFile *file, const char *path, int raw_bytes, Error *error);
// Takes the next `count` keys, failing at any that is not below `bins`.
bool key_file_read(KeyFile *file, uint32_t bins, uint32_t *keys, size_t count, Error *error);
void key_file_close(KeyFile *file);
