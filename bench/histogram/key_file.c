#include "bench/histogram/key_file.h"

#include "harness/base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_HEADER_BYTES = 65535 };

// Where the value of `key` starts in the header's dictionary, or NULL.
static const char *find_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : NULL;
}

static bool parse_type(const char *type, KeyFile *file, Error *error) {
    if (!type || (*type != '\'' && *type != '"'))
        return FAIL(error, "its type is not a plain number; save an array of integers");
    const int length = (int)strcspn(++type, "'\"");
    if (length != 3 || !strchr("<>|=", type[0]) || !strchr("ui", type[1]) ||
        !strchr("1248", type[2]))
        return FAIL(error,
                    "its type is '%.*s', and keys are integers; save them with "
                    "astype(numpy.uint32)",
                    length < 20 ? length : 20, type);
    file->big_endian = type[0] == '>';
    file->is_signed = type[1] == 'i';
    file->item_bytes = type[2] - '0';
    return true;
}

// A histogram does not depend on the keys' order, so any shape in either order will do.
static bool parse_shape(const char *shape, KeyFile *file, Error *error) {
    file->count = 1;
    if (shape && *shape == '(')
        for (shape++; isdigit((unsigned char)*(shape += strspn(shape, " ,L")));) {
            char *end = NULL;
            if (__builtin_mul_overflow(file->count, strtoull(shape, &end, 10), &file->count) ||
                file->count > UINT32_MAX)
                return FAIL(error,
                            "its shape has 2^32 keys or more, which 32-bit bins cannot count");
            shape = end;
        }
    return (shape && *shape == ')') || FAIL(error, "its header has no readable shape");
}

static bool npy_parse_header(const char *header, KeyFile *file, Error *error) {
    return parse_type(find_value(header, "descr"), file, error) &&
           parse_shape(find_value(header, "shape"), file, error);
}

static uint64_t decode(const unsigned char *bytes, int size, bool big_endian) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

// After the magic string.
static bool read_npy_header(KeyFile *file, Error *error) {
    unsigned char version[2];
    unsigned char size[4] = {0};
    if (fread(version, 1, 2, file->stream) != 2 ||
        fread(size, version[0] == 1 ? 2 : 4, 1, file->stream) != 1)
        return FAIL(error, "it is cut off inside its header");
    if (version[0] < 1 || version[0] > 3)
        return FAIL(error, "it is .npy version %d, and 1 to 3 are known", version[0]);
    const uint64_t length = decode(size, 4, false);
    if (length > MAX_HEADER_BYTES)
        return FAIL(error, "its header is longer than the limit of %d bytes", MAX_HEADER_BYTES);
    char *header = allocate(length + 1, 1);
    const bool ok = (fread(header, 1, length, file->stream) == length ||
                     FAIL(error, "it is cut off inside its header")) &&
                    npy_parse_header(header, file, error);
    free(header);
    return ok;
}

static bool measure_raw(KeyFile *file, const char *start, uint64_t bytes, Error *error) {
    const char *suffix = strrchr(file->path, '.');
    const uint64_t size = (uint64_t)file->item_bytes;
    if (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "\x1f\x8b\x08", 3) == 0)
        return FAIL(error, "it is compressed or an .npz; save one array with numpy.save");
    if (suffix && strcasecmp(suffix, ".npy") == 0)
        return FAIL(error, "it does not start like a .npy file");
    if (suffix && (strcasecmp(suffix, ".csv") == 0 || strcasecmp(suffix, ".txt") == 0))
        return FAIL(error,
                    "it is named as text, and keys must be binary; save them with numpy.save");
    if (bytes % size)
        return FAIL(error,
                    "its %" PRIu64 " bytes are not a whole number of %d-byte keys: it is "
                    "cut off, or key= names another type",
                    bytes, file->item_bytes);
    file->count = bytes / size;
    return fseek(file->stream, 0, SEEK_SET) == 0 || FAIL(error, "%s", strerror(errno));
}

static bool measure(KeyFile *file, uint64_t bytes, Error *error) {
    static const char magic[] = "\x93NUMPY";
    char start[sizeof magic] = "";
    file->is_npy =
        fread(start, 1, strlen(magic), file->stream) == strlen(magic) && strcmp(start, magic) == 0;
    if (!file->is_npy)
        return measure_raw(file, start, bytes, error);
    if (!read_npy_header(file, error))
        return false;
    const uint64_t present = bytes - (uint64_t)ftell(file->stream);
    const uint64_t promised = file->count * (uint64_t)file->item_bytes;
    return present == promised ||
           FAIL(error,
                "it is %s: its header promises %" PRIu64 " bytes of keys, and it has %" PRIu64,
                present < promised ? "cut off" : "too long", promised, present);
}

bool key_file_open(KeyFile *file, const char *path, int raw_bytes, Error *error) {
    struct stat status;
    *file = (KeyFile){.path = path, .item_bytes = raw_bytes};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a plain file", path);
    file->stream = fopen(path, "rb");
    const bool ok = ((file->stream && fstat(fileno(file->stream), &status) == 0) ||
                     FAIL(error, "%s", strerror(errno))) &&
                    measure(file, (uint64_t)status.st_size, error) &&
                    (file->count > 0 || FAIL(error, "it holds no keys")) &&
                    (file->count <= UINT32_MAX ||
                     FAIL(error, "it has 2^32 keys or more, which 32-bit bins cannot count"));
    if (!ok)
        key_file_close(file);
    return ok || FAIL_IN(error, "%s", path);
}

static bool refuse_key(const KeyFile *file, const unsigned char *bytes, uint32_t bins,
                       Error *error) {
    const uint64_t key = decode(bytes, file->item_bytes, file->big_endian);
    const char *advice =
        file->is_npy ? "raise bins=" : "raise bins=, or check that key= is its type";
    if (file->is_signed && key >> (8 * file->item_bytes - 1))
        return FAIL(error, "%s: key %" PRIu64 " is negative", file->path, file->taken);
    if (!file->is_npy && decode(bytes, file->item_bytes, true) < bins)
        advice = "it looks big-endian, and a raw file must be little-endian";
    return FAIL(error, "%s: key %" PRIu64 " is %" PRIu64 ", out of range for %u bins; %s",
                file->path, file->taken, key, bins, advice);
}

bool key_file_read(KeyFile *file, uint32_t bins, uint32_t *keys, size_t count, Error *error) {
    const size_t size = (size_t)file->item_bytes;
    const uint64_t positive = UINT64_MAX >> (64 - 8 * size + file->is_signed);
    unsigned char *bytes = allocate(count, size);
    bool ok = fread(bytes, size, count, file->stream) == count ||
              FAIL(error, "%s: %s", file->path,
                   ferror(file->stream) ? strerror(errno) : "it got shorter while it was read");
    for (size_t i = 0; ok && i < count; i++, file->taken++) {
        const uint64_t key = decode(bytes + i * size, file->item_bytes, file->big_endian);
        keys[i] = (uint32_t)key;
        ok = (key < bins && key <= positive) || refuse_key(file, bytes + i * size, bins, error);
    }
    free(bytes);
    return ok;
}

void key_file_close(KeyFile *file) {
    if (file->stream && fclose(file->stream) != 0)
        say("cannot close %s: %s", file->path, strerror(errno));
    file->stream = NULL;
}
