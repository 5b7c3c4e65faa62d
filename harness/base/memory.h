// Host allocation that never returns NULL: running out ends the process with a message.
#pragma once

#include <stddef.h>

void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
// Makes room for one more item in an array of `count` that only this function has sized.
void *grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_string(const char *string) __attribute__((returns_nonnull, malloc));

#define APPEND(items, count, item)                                                                 \
    do {                                                                                           \
        (items) = grow((items), (count), sizeof(__typeof__(*(items))));                            \
        (items)[count] = (item);                                                                   \
        (count)++;                                                                                 \
    } while (0)
