#include "bench/histogram/key_check.h"

#include "bench/histogram/key_file.h"

enum { CHUNK_KEYS = 1 << 20 };

bool histogram_check_file(const char *path, uint32_t bins, int *key_bytes, int64_t *count,
                          Error *error) {
    static uint64_t last_checked;
    KeyFile file;
    if (!key_file_open(&file, path, *key_bytes, error))
        return false;
    *key_bytes = (int)min64(file.item_bytes, 4);
    *count = (int64_t)file.count;
    const uint64_t identity =
        hash_string(HASH_START ^ (file.count << 24 | bins << 3 | (uint32_t)*key_bytes), path);
    uint32_t *keys = allocate(CHUNK_KEYS, sizeof *keys);
    bool ok = true;
    while (ok && identity != last_checked && file.taken < file.count)
        ok = key_file_read(&file, bins, keys,
                           (size_t)min64(CHUNK_KEYS, (int64_t)(file.count - file.taken)), error);
    last_checked = ok ? identity : 0;
    free(keys);
    key_file_close(&file);
    return ok;
}
