#include "harness/results/shards.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool same_info(const Run *a, const Run *b, const char *key) {
    return strcmp(info_value(&a->info, key), info_value(&b->info, key)) == 0;
}

// Format 1 has only one hash for all the benchmarks.
static bool same_sources(const Run *a, const Run *b, const char *benchmark) {
    const char *first = run_benchmark_info(a, "hash", benchmark);
    const char *second = run_benchmark_info(b, "hash", benchmark);
    return *first && *second ? strcmp(first, second) == 0 : same_info(a, b, "kernels_hash");
}

bool is_further_shard(const Run *whole, const Run *shard) {
    if (!*info_value(&whole->info, "shard") || !*info_value(&shard->info, "shard") ||
        !same_info(whole, shard, "sweep_hash") || !same_info(whole, shard, "gpu") ||
        !same_info(whole, shard, "label"))
        return false;
    for (size_t i = 0; i < shard->sheet_count; i++) {
        const Index *known = &whole->sheets[i].keys;
        const Index *added = &shard->sheets[i].keys;
        if (known->count && added->count &&
            !same_sources(whole, shard, shard->sheets[i].benchmark->name))
            return false;
        // A shard whose points are there already belongs to another run of the same sweep.
        for (size_t row = 0; row < added->count; row++)
            if (index_find(known, added->keys[row], NULL))
                return false;
    }
    return true;
}

static void merge_info(Table *whole, const Table *shard) {
    for (size_t row = 0; row < table_rows(shard); row++)
        if (!*info_value(whole, table_text(shard, row, "key")))
            info_set(whole, table_text(shard, row, "key"), "%s", table_text(shard, row, "value"));
    (void)info_add(whole, "uuid", info_value(shard, "uuid"));
    if (strcasecmp(info_value(shard, "gate_held"), "no") == 0)
        info_set(whole, "gate_held", "no");
    info_set(whole, "shard", "%s, %s", info_value(whole, "shard"), info_value(shard, "shard"));
    info_set(whole, "points", "%.0f",
             strtod(info_value(whole, "points"), NULL) + strtod(info_value(shard, "points"), NULL));
    if (strcasecmp(info_value(shard, "complete"), "yes") != 0)
        info_set(whole, "complete", "no");
}

bool merge_shard(Run *whole, const Run *shard, Error *error) {
    merge_info(&whole->info, &shard->info);
    for (size_t i = 0; i < shard->sheet_count; i++)
        for (size_t row = 0; row < table_rows(&shard->sheets[i].rows); row++)
            if (!sheet_add_row(&whole->sheets[i], &shard->sheets[i].rows, row, error))
                return false;
    return true;
}
