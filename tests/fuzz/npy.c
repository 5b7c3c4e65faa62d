#include "tests/fuzz/fuzz.h"

#include "bench/histogram/key_file.h"
#include "bench/support/spec.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void fuzz_npy(const uint8_t *data, size_t size) {
    const int descriptor = memfd_create("keys", 0);
    if (write(descriptor, data, size) != (ssize_t)size)
        abort();
    text_add(&out, "/proc/self/fd/%d", descriptor);
    KeyFile file;
    uint32_t *keys = allocate(size, sizeof *keys);
    if (key_file_open(&file, out.bytes, 2, &error))
        key_file_read(&file, 1000, keys, file.count, &error);
    key_file_close(&file);
    free(keys);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    text_clear(&out);
    fuzz_npy(data, size);
    return 0;
}
