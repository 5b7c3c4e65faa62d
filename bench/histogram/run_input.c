#include "bench/histogram/run_input.h"

#include "bench/histogram/key_file.h"
#include "bench/support/distribution.h"

#include <string.h>

enum { CHUNK_KEYS = 1 << 20, MIN_TILE_KEYS = 1 << 19 };

void histogram_free_input(void *cache) {
    LastInput *last = cache;
    text_free(&last->name);
    free(last->tile);
}

// In place.
static void narrow(uint32_t *keys, size_t count, int key_bytes) {
    for (size_t i = 0; key_bytes < 4 && i < count; i++) {
        const uint32_t key = keys[i];
        memcpy((char *)keys + i * (size_t)key_bytes, &key, (size_t)key_bytes);
    }
}

// The input repeats one tile, so the host counts a gigabyte exactly by counting a few megabytes.
// The tile's length is odd, so that no thread meets the same keys twice.
static void draw_tile(LastInput *last, Distribution distribution, const HistogramJob *job,
                      uint64_t seed) {
    const size_t length =
        (size_t)min64(job->count, max64(MIN_TILE_KEYS, 4 * (int64_t)job->bins) + 27);
    uint32_t *keys = last->tile = reallocate(last->tile, length, sizeof *keys);
    last->tile_keys = length;
    draw_keys(distribution, job->bins, seed, keys, length);
    memset(last->counts, 0, job->bins * sizeof *last->counts);
    const uint32_t repeats = (uint32_t)(job->count / length);
    const size_t rest = job->count % length;
    for (size_t i = 0; i < length; i++)
        last->counts[keys[i]] += repeats + (i < rest);
    narrow(keys, length, job->key_bytes);
}

static bool upload_drawn(Trial *trial, Distribution distribution, const HistogramJob *job,
                         char *device) {
    LastInput *last = trial->cache;
    char *name = format_string("%d %d %u %u %llu", distribution, job->key_bytes, job->bins,
                               job->count, (unsigned long long)trial->seed);
    if (strcmp(name, text_string(&last->name)) != 0) {
        draw_tile(last, distribution, job, trial->seed);
        text_clear(&last->name);
        text_add(&last->name, "%s", name);
    }
    free(name);
    const int64_t bytes = (int64_t)job->count * job->key_bytes;
    int64_t filled = (int64_t)last->tile_keys * job->key_bytes;
    bool ok =
        trial_cuda(trial, cudaMemcpy(device, last->tile, (size_t)filled, cudaMemcpyHostToDevice));
    for (; ok && filled < bytes; filled *= 2)
        ok = trial_cuda(trial,
                        cudaMemcpy(device + filled, device, (size_t)min64(filled, bytes - filled),
                                   cudaMemcpyDeviceToDevice));
    return ok;
}

static bool upload_file(Trial *trial, const char *path, const HistogramJob *job, char *device) {
    LastInput *last = trial->cache;
    KeyFile file;
    Error *error = &trial->result->reason;
    const size_t size = (size_t)job->key_bytes;
    uint32_t *keys = allocate(CHUNK_KEYS, sizeof *keys);
    text_clear(&last->name);
    memset(last->counts, 0, job->bins * sizeof *last->counts);
    bool ok = key_file_open(&file, path, job->key_bytes, error);
    for (size_t done = 0; ok && done < job->count; done += CHUNK_KEYS) {
        const size_t count = (size_t)min64(CHUNK_KEYS, (int64_t)(job->count - done));
        if (!(ok = key_file_read(&file, job->bins, keys, count, error)))
            break;
        for (size_t i = 0; i < count; i++)
            last->counts[keys[i]]++;
        narrow(keys, count, job->key_bytes);
        ok = trial_cuda(
            trial, cudaMemcpy(device + done * size, keys, count * size, cudaMemcpyHostToDevice));
    }
    key_file_close(&file);
    free(keys);
    if (!ok && trial->result->status == STATUS_OK)
        trial->result->status = STATUS_FAULT;
    return ok;
}

bool histogram_load_keys(Trial *trial, const char *data, HistogramJob *job,
                         const uint32_t **counts) {
    const int distribution = find_word(distribution_names, data);
    char *device = trial_buffer(trial, (size_t)job->count * (size_t)job->key_bytes);
    job->keys = device;
    *counts = ((LastInput *)trial->cache)->counts;
    return device &&
           (distribution < 0 ? upload_file(trial, data, job, device)
                             : upload_drawn(trial, (Distribution)distribution, job, device));
}
