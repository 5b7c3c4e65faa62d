// Several typed arrays, placed in one dynamic shared buffer.
#pragma once

#include "harness/base/text.h"

enum { MAX_ARRAYS = 256 };

typedef struct {
    char name[64];
    char type[80];
    const char *header; // that declares the type, or NULL
    bool is_struct;
    int64_t size, alignment, count;
    int64_t offset;
} Array;

typedef struct {
    Array arrays[MAX_ARRAYS];
    size_t count;
    int64_t bytes;     // for the launch
    int64_t alignment; // of the buffer
} Arrays;

// NAME:TYPE[COUNT], or NAME:struct(SIZE,ALIGNMENT)[COUNT]. It goes behind the earlier arrays.
bool arrays_add(Arrays *arrays, const char *text, Error *error);
// A kernel that carves the buffer up, and a function that launches it.
void arrays_add_code(Text *out, const Arrays *arrays, int threads, bool opt_in);
