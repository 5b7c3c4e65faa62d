// Numbers as people type and read them.
#pragma once

#include "harness/base/error.h"

#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)

// Returned by value, so that it can be used inside a printf call.
typedef struct {
    char text[32];
} ShortText;

// A whole number from `min` to `max`, with an optional Ki, Mi or Gi.
bool parse_size(const char *string, int64_t min, int64_t max, int64_t *value, Error *error);
// Seconds from "90", "90s", "1.5m" or "2h".
bool parse_duration(const char *string, double *seconds, Error *error);

ShortText format_size(int64_t value);
ShortText format_duration(double seconds);
// Six significant digits, whole numbers in full, and nothing for NaN.
ShortText format_number(double value);

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t round_up(int64_t value, int64_t step) {
    return (value + step - 1) / step * step;
}

static inline bool is_power_of_two(int64_t value) {
    return value > 0 && (value & (value - 1)) == 0;
}

// A monotonic clock.
double now_seconds(void);
