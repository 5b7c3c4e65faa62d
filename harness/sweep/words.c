#include "harness/sweep/words.h"

#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool joins(const char *word, const char *word_end, char next) {
    return (word_end > word && strchr("=,.", word_end[-1])) || strchr("=,.", next);
}

bool words_split(const char *line, size_t length, Words *words, Error *error) {
    *words = (Words){.storage = allocate(length + 1, 1)};
    char *out = words->storage;
    char quote = '\0';
    bool spaced = true;
    for (const char *at = line; at < line + length && (quote || *at != '#'); at++) {
        if (!quote && (*at == ' ' || *at == '\t')) {
            spaced = true;
            continue;
        }
        if (spaced && !(words->count && joins(words->items[words->count - 1], out, *at))) {
            out += words->count > 0;
            APPEND(words->items, words->count, out);
        }
        spaced = false;
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? (char)'\0' : *at;
        else
            *out++ = *at;
    }
    return !quote || FAIL(error, "a quote is never closed");
}

void words_free(Words *words) {
    free(words->storage);
    free(words->items);
    *words = (Words){0};
}
