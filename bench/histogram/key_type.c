#include "bench/histogram/key_type.h"

#include "bench/support/spec.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

const char *const key_type_names[] = {
    [SMEMHIST_U8] = "u8",   [SMEMHIST_U16] = "u16",
    [SMEMHIST_U32] = "u32", [SMEMHIST_I64] = "i64",
    [SMEMHIST_F32] = "f32", [SMEMHIST_I8] = "i8",
    [SMEMHIST_I16] = "i16", [SMEMHIST_I32] = "i32",
    [SMEMHIST_U64] = "u64", NULL,
};

static const struct {
    char kind;
    int bytes;
} types[] = {
    [SMEMHIST_U8] = {.kind = 'u', .bytes = 1},  [SMEMHIST_I8] = {.kind = 'i', .bytes = 1},
    [SMEMHIST_U16] = {.kind = 'u', .bytes = 2}, [SMEMHIST_I16] = {.kind = 'i', .bytes = 2},
    [SMEMHIST_U32] = {.kind = 'u', .bytes = 4}, [SMEMHIST_I32] = {.kind = 'i', .bytes = 4},
    [SMEMHIST_U64] = {.kind = 'u', .bytes = 8}, [SMEMHIST_I64] = {.kind = 'i', .bytes = 8},
    [SMEMHIST_F32] = {.kind = 'f', .bytes = 4},
};

int key_type_bytes(smemhist_type type) {
    return types[type].bytes;
}

bool find_key_type(char kind, int bytes, smemhist_type *type) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].kind == kind && types[i].bytes == bytes) {
            *type = (smemhist_type)i;
            return true;
        }
    return false;
}

static bool parse_bound(const char *text, size_t length, float *bound) {
    char *copy = format_string("%.*s", (int)length, text);
    char *end = NULL;
    // Adding 0 turns -0 into 0.
    *bound = strtof(copy, &end) + 0.0F;
    const bool ok = end != copy && !*end && isfinite(*bound);
    free(copy);
    return ok;
}

bool parse_range(const char *range, smemhist_spec *spec, Error *error) {
    const char *dots = strstr(range, "..");
    if (!dots || dots[2] == '.' || !parse_bound(range, (size_t)(dots - range), &spec->lower) ||
        !parse_bound(dots + 2, strlen(dots + 2), &spec->upper))
        return FAIL(error, "range '%s' is not two finite floats, as in range=-0.5..2", range);
    return spec->lower < spec->upper ||
           FAIL(error, "range '%s' is empty; the lower bound comes first", range);
}

// With the fewest digits that give the same float.
static void add_bound(Text *text, float bound) {
    char digits[32];
    for (int precision = FLT_DIG; precision <= FLT_DECIMAL_DIG; precision++)
        if (snprintf(digits, sizeof digits, "%.*g", precision, bound) > 0 &&
            strtof(digits, NULL) == bound)
            break;
    text_add(text, "%s", digits);
}

void add_range(Text *text, const smemhist_spec *spec) {
    add_bound(text, spec->lower);
    text_add(text, "..");
    add_bound(text, spec->upper);
}

uint64_t key_bits_at(const void *keys, size_t index, smemhist_type type) {
    switch (types[type].bytes) {
    case 1:
        return ((const uint8_t *)keys)[index];
    case 2:
        return ((const uint16_t *)keys)[index];
    case 4:
        return ((const uint32_t *)keys)[index];
    default:
        return ((const uint64_t *)keys)[index];
    }
}

typedef union {
    uint32_t bits;
    float value;
} Float;

uint64_t key_in_bin(uint32_t bin, const smemhist_spec *spec) {
    if (spec->type != SMEMHIST_F32)
        return bin;
    const double width = (double)spec->upper - spec->lower;
    return (Float){.value = (float)(spec->lower + (bin + 0.5) * width / spec->bins)}.bits;
}

static uint32_t bin_of_float(float key, const smemhist_spec *spec) {
    if (!(key >= spec->lower && key < spec->upper))
        return spec->bins;
    const double width = (double)spec->upper - spec->lower;
    const double offset = (double)key - spec->lower;
    double scale = spec->bins / width;
    if (fma(scale, width, -(double)spec->bins) < 0)
        scale = nextafter(scale, INFINITY);
    // The product may have been rounded up to a whole number.
    const double bin = floor(offset * scale);
    const bool rounded_up = bin == offset * scale && fma(offset, scale, -bin) < 0;
    return (uint32_t)fmin(bin - rounded_up, spec->bins - 1);
}

uint32_t bin_of_key(uint64_t bits, const smemhist_spec *spec) {
    if (spec->type == SMEMHIST_F32)
        return bin_of_float((Float){.bits = (uint32_t)bits}.value, spec);
    const bool negative =
        types[spec->type].kind == 'i' && bits >> (8 * types[spec->type].bytes - 1);
    return negative || bits >= spec->bins ? spec->bins : (uint32_t)bits;
}

uint32_t rounded_bin_of_key(uint64_t bits, const smemhist_spec *spec) {
    const float scale = (float)spec->bins / (spec->upper - spec->lower);
    const float bin = ((Float){.bits = (uint32_t)bits}.value - spec->lower) * scale;
    return (double)bin < spec->bins ? (uint32_t)bin : spec->bins;
}
