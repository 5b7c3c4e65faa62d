// Splitting one line of a sweep file into words.
#pragma once

#include "harness/base/error.h"

#include <stddef.h>

typedef struct {
    char *storage;
    const char **items;
    size_t count;
} Tokens;

// Quotes hold spaces, '#' starts a comment, and spaces around '=', ',' and ".." do not split.
// Free the words whatever it returns.
bool tokens_split(const char *line, size_t length, Tokens *tokens, Error *error);
void tokens_free(Tokens *tokens);
