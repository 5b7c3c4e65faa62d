#include "bench/histogram/run_input.h"

#include "bench/histogram/key_file.h"
#include "bench/support/distribution.h"

#include <string.h>

enum { CHUNK_KEYS = 1 << 20, MIN_TILE_KEYS = 1 << 19, MAX_TILE_KEYS = 1 << 25 };

void histogram_free_input(void *cache) {
    LastInput *last = cache;
    text_free(&last->name);
    free(last->tile);
    free(last->reference.counts);
    *last = (LastInput){0};
}

static void start_input(LastInput *last, Source source, uint32_t bins) {
    histogram_free_input(last);
    last->reference = (Reference){.source = source, .counts = allocate(bins, sizeof(uint32_t))};
}

// Counts each of the keys `times` times.
static void count_keys(Reference *reference, const void *keys, size_t count, uint64_t times,
                       const smemhist_request *spec) {
    // Most of a sweep's keys are such, and two calls for each would take most of the time.
    const bool are_bins = spec->type == SMEMHIST_U32 && !(spec->flags & SMEMHIST_RANGE);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits =
            are_bins ? ((const uint32_t *)keys)[i] : key_bits_at(keys, i, spec->type);
        const uint32_t bin =
            are_bins && bits < spec->bins ? (uint32_t)bits : bin_of_key(bits, spec);
        reference->sum += (uint32_t)((bits + (bits >> 32)) * times);
        if (bin == spec->bins) {
            reference->ignored += times;
            continue;
        }
        reference->overflows |=
            __builtin_add_overflow(reference->counts[bin], times, &reference->counts[bin]);
        const uint32_t rounded = spec->type == SMEMHIST_F32 ? rounded_bin_of_key(bits, spec) : bin;
        reference->misrounded += rounded != bin ? times : 0;
        reference->rounds_past_end |= rounded == spec->bins;
    }
}

// Turns bins into keys in place, in the direction that overwrites none before it is read.
static void make_keys(void *tile, size_t count, const smemhist_request *spec) {
    const size_t size = key_bytes(spec->type);
    for (size_t step = 0; spec->type != SMEMHIST_U32 && step < count; step++) {
        const size_t i = size > sizeof(uint32_t) ? count - 1 - step : step;
        const uint64_t bits = key_in_bin(((const uint32_t *)tile)[i], spec);
        memcpy((char *)tile + i * size, &bits, size);
    }
}

// The input repeats one tile, so the host counts a gigabyte exactly by counting a few megabytes.
// The tile's length is odd, so that no thread meets the same keys twice.
static void draw_tile(LastInput *last, Distribution distribution, const smemhist_request *spec,
                      size_t count, uint64_t seed) {
    const int64_t even = min64(max64(MIN_TILE_KEYS, 4 * (int64_t)spec->bins), MAX_TILE_KEYS);
    const size_t length = (size_t)min64((int64_t)count, even + 27);
    const size_t size = key_bytes(spec->type);
    const size_t rest = count % length;
    start_input(last, SOURCE_GENERATED, spec->bins);
    last->tile = allocate(length, (size_t)max64((int64_t)size, sizeof(uint32_t)));
    last->tile_keys = length;
    draw_keys(distribution, spec->bins, seed, last->tile, length);
    make_keys(last->tile, length, spec);
    count_keys(&last->reference, last->tile, rest, count / length + 1, spec);
    count_keys(&last->reference, (char *)last->tile + rest * size, length - rest, count / length,
               spec);
}

static bool upload_drawn(Trial *trial, Distribution distribution, const smemhist_request *spec,
                         size_t count, char *device) {
    LastInput *last = trial->cache;
    AUTO_FREE char *name =
        format_string("%d %d %u %a %a %zu %llu", distribution, spec->type, spec->bins, spec->lower,
                      spec->upper, count, (unsigned long long)trial->seed);
    if (strcmp(name, text_string(&last->name)) != 0) {
        draw_tile(last, distribution, spec, count, trial->seed);
        text_add(&last->name, "%s", name);
    }
    const int64_t bytes = (int64_t)(count * key_bytes(spec->type));
    int64_t filled = (int64_t)(last->tile_keys * key_bytes(spec->type));
    bool ok =
        trial_cuda(trial, cudaMemcpy(device, last->tile, (size_t)filled, cudaMemcpyHostToDevice));
    for (; ok && filled < bytes; filled *= 2)
        ok = trial_cuda(trial,
                        cudaMemcpy(device + filled, device, (size_t)min64(filled, bytes - filled),
                                   cudaMemcpyDeviceToDevice));
    return ok;
}

static bool upload_file(Trial *trial, const char *path, const smemhist_request *spec, size_t count,
                        char *device) {
    LastInput *last = trial->cache;
    KeyFile file;
    Error *error = &trial->result->reason;
    const size_t size = key_bytes(spec->type);
    AUTO_FREE void *keys = allocate(CHUNK_KEYS, size);
    bool ok = key_file_open(&file, path, spec, error) &&
              (file.type == spec->type || FAIL(error, "%s changed its type during the run", path));
    start_input(last, file.array.is_npy ? SOURCE_NPY : SOURCE_RAW, spec->bins);
    for (size_t done = 0; ok && done < count; done += CHUNK_KEYS) {
        const size_t length = (size_t)min64(CHUNK_KEYS, (int64_t)(count - done));
        ok = key_file_read(&file, keys, length, error) &&
             trial_cuda(trial, cudaMemcpy(device + done * size, keys, length * size,
                                          cudaMemcpyHostToDevice));
        count_keys(&last->reference, keys, length, 1, spec);
    }
    key_file_close(&file);
    if (!ok && trial->result->status == STATUS_OK)
        trial->result->status = STATUS_FAULT;
    return ok;
}

const Reference *histogram_load_keys(Trial *trial, const smemhist_request *spec, size_t count,
                                     void *device) {
    const LastInput *last = trial->cache;
    const char *data = trial->point->text[DATA];
    const int distribution = find_word(distribution_names, data);
    const bool ok = distribution < 0
                        ? upload_file(trial, data, spec, count, device)
                        : upload_drawn(trial, (Distribution)distribution, spec, count, device);
    return ok ? &last->reference : NULL;
}
