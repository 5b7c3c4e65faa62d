#include "harness/base/encoding.h"

#include <string.h>

enum { NO_BREAK_SPACE = 0xa0, ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };
enum { REPLACEMENT = 0xfffd };

static bool is_surrogate(uint32_t code) {
    return code >= 0xd800 && code < 0xe000;
}

static void add_code_point(Text *text, uint32_t code) {
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    const int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4] = {(char)(lead[extra] | code >> (6 * extra))};
    for (int i = 1; i <= extra; i++)
        bytes[i] = (char)(0x80 | ((code >> (6 * (extra - i))) & 0x3f));
    text_add_bytes(text, bytes, (size_t)extra + 1);
}

// Returns the bytes used. A byte that is not UTF-8 is taken as Windows-1252.
static size_t next_utf8(const unsigned char *bytes, size_t left, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    static const uint16_t windows[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    const unsigned first = bytes[0];
    const size_t extra = (size_t)(first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0);
    bool valid = extra > 0 && extra < left && first < 0xf8;
    *code = first & (0x3fU >> extra);
    for (size_t i = 1; valid && i <= extra; i++) {
        valid = (bytes[i] & 0xc0) == 0x80;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    if (valid && *code >= smallest[extra] && *code <= 0x10ffff && !is_surrogate(*code))
        return extra + 1;
    *code = first >= 0x80 && first < 0xa0 ? windows[first - 0x80] : first;
    return 1;
}

static size_t next_utf16(const unsigned char *bytes, size_t left, int high, uint32_t *code) {
    *code = left < 2 ? REPLACEMENT : (uint32_t)bytes[high] << 8 | bytes[1 - high];
    if (!is_surrogate(*code))
        return 2;
    const uint32_t low = left < 4 ? 0 : (uint32_t)bytes[2 + high] << 8 | bytes[3 - high];
    const bool paired = *code < 0xdc00 && low >= 0xdc00 && low < 0xe000;
    *code = paired ? 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff)) : REPLACEMENT;
    return paired ? 4 : 2;
}

// Which byte of a UTF-16 unit is the high one, or -1 for other encodings.
static int utf16_high_byte(const unsigned char *bytes, size_t length) {
    if (length < 2)
        return -1;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
        return 1;
    return (bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]) ? 0 : -1;
}

bool decode_text(const char *bytes, size_t length, Text *text, Error *error) {
    const unsigned char *input = (const unsigned char *)bytes;
    const int high = utf16_high_byte(input, length);
    uint32_t previous = 0;
    text_add_bytes(text, "", 0);
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        at += high < 0 ? next_utf8(input + at, length - at, &code)
                       : next_utf16(input + at, length - at, high, &code);
        if (code == 0)
            return FAIL(error, "it holds binary data, not text");
        const bool old_end_mark = code == 0x1a && at >= length;
        const bool unseen = code == BYTE_ORDER_MARK || code == ZERO_WIDTH_SPACE || old_end_mark;
        if (code == '\r')
            add_code_point(text, '\n');
        else if (!unseen && !(code == '\n' && previous == '\r'))
            add_code_point(text, code == NO_BREAK_SPACE ? ' ' : code);
        previous = code;
    }
    return true;
}

void text_add_printable(Text *text, const char *string) {
    const size_t length = strlen(string);
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        at += next_utf8((const unsigned char *)string + at, length - at, &code);
        const bool control = code < ' ' || (code >= 0x7f && code < 0xa0) || (code | 1) == 0xffff;
        add_code_point(text, control ? ' ' : code);
    }
}
