#include "harness/results/tokens.h"

#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool joins(const char *word, const char *word_end, char next) {
    return (word_end > word && strchr("=,.", word_end[-1])) || strchr("=,.", next);
}

bool tokens_split(const char *line, size_t length, Tokens *tokens, Error *error) {
    *tokens = (Tokens){.storage = allocate(length + 1, 1)};
    char *out = tokens->storage;
    char quote = '\0';
    bool spaced = true;
    for (const char *at = line; at < line + length && (quote || *at != '#'); at++) {
        if (!quote && (*at == ' ' || *at == '\t')) {
            spaced = true;
            continue;
        }
        if (spaced && !(tokens->count && joins(tokens->items[tokens->count - 1], out, *at))) {
            out += tokens->count > 0;
            APPEND(tokens->items, tokens->count, out);
        }
        spaced = false;
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? (char)'\0' : *at;
        else
            *out++ = *at;
    }
    return !quote || FAIL(error, "a quote is never closed");
}

void tokens_free(Tokens *tokens) {
    free(tokens->storage);
    free(tokens->items);
    *tokens = (Tokens){0};
}
