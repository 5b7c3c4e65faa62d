// Splitting one line of a sweep file into words.
#pragma once

#include "harness/base/error.h"

#include <stddef.h>

typedef struct {
    char *storage;
    const char **items;
    size_t count;
} Words;

// Quotes hold spaces, '#' starts a comment, and spaces around '=', ',' and ".." do not split.
// Free the words whatever it returns.
bool words_split(const char *line, size_t length, Words *words, Error *error);
void words_free(Words *words);
