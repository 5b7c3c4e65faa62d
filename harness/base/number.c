#include "harness/base/number.h"

#include "harness/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *const size_suffixes[] = {"", "Ki", "Mi", "Gi", NULL};

bool parse_size(const char *string, int64_t min, int64_t max, int64_t *value, Error *error) {
    static const char *const byte_suffixes[] = {"B", "KiB", "MiB", "GiB", NULL};
    char *suffix = NULL;
    errno = 0;
    const int64_t digits = strtoll(string, &suffix, 10);
    const bool overflowed = errno == ERANGE;
    int power = find_word(size_suffixes, suffix);
    if (power < 0)
        power = find_word(byte_suffixes, suffix);
    if (suffix == string || power < 0)
        return FAIL(error, "'%.80s' is not a whole number; write one like 4096, 4Ki, 16Mi or 1Gi",
                    string);
    if (overflowed || __builtin_mul_overflow(digits, INT64_C(1) << (10 * power), value) ||
        *value < min || *value > max)
        return FAIL(error, "'%.80s' is out of range; choose from %s to %s", string,
                    format_size(min).text, format_size(max).text);
    return true;
}

bool parse_duration(const char *string, double *seconds, Error *error) {
    static const char *const units[] = {"", "s", "m", "h", NULL};
    static const double unit_seconds[] = {1, 1, 60, 3600};
    char *suffix = NULL;
    const double amount = strtod(string, &suffix);
    const int unit = find_word(units, suffix);
    if (!isdigit((unsigned char)string[0]) || unit < 0 || !(amount > 0 && amount < 1e6))
        return FAIL(error, "'%.80s' is not a time; write one like 30s, 5m or 1.5h", string);
    *seconds = amount * unit_seconds[unit];
    return true;
}

ShortText format_size(int64_t value) {
    int power = 0;
    for (; value && value % KIB == 0 && power < 3; power++)
        value /= KIB;
    ShortText word;
    snprintf(word.text, sizeof word.text, "%" PRId64 "%s", value, size_suffixes[power]);
    return word;
}

ShortText format_duration(double seconds) {
    ShortText word;
    if (seconds < 100)
        snprintf(word.text, sizeof word.text, "%.1f s", seconds);
    else if (seconds < 6000)
        snprintf(word.text, sizeof word.text, "%.1f min", seconds / 60);
    else
        snprintf(word.text, sizeof word.text, "%.1f h", seconds / 3600);
    return word;
}

ShortText format_number(double value) {
    ShortText word = {""};
    if (!isfinite(value))
        return word;
    const bool whole = fabs(value) >= 1e5 && fabs(value) < 1e18;
    snprintf(word.text, sizeof word.text, whole ? "%.0f" : "%.6g", value);
    return word;
}

double now_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
