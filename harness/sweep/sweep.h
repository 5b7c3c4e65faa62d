// From the user's words to a checked list of distinct points. Nothing here touches a GPU.
#pragma once

#include "harness/results/selection.h"

enum { MAX_POINTS = 250000, MAX_SWEEP_BYTES = 16 << 20, MAX_LINE_BYTES = 64 << 10 };

typedef struct {
    Catalog catalog;
    Preset preset; // gives the axes that are not named
    uint64_t seed;

    Point *points;
    size_t count;
    size_t expanded, described_bytes; // of all points made, repeats included
    Index texts, seen;
} Sweep;

// BENCH [AXIS=VALUES]... any number of times.
bool sweep_add_words(Sweep *sweep, const char *const *words, size_t count, Error *error);
// The same, line by line, with quotes and # comments.
bool sweep_add_lines(Sweep *sweep, const char *text, Error *error);
bool sweep_add_file(Sweep *sweep, const char *path, Error *error);
// Every benchmark that belongs in a preset.
bool sweep_add_preset(Sweep *sweep, Error *error);

uint64_t sweep_hash(const Sweep *sweep);
// Keeps every `shards`-th point, from `shard` (counted from 1).
void sweep_keep_shard(Sweep *sweep, size_t shard, size_t shards);
double estimate_seconds(const Point *points, size_t count);
void sweep_free(Sweep *sweep);
