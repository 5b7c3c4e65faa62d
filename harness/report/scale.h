// An axis's range and tick marks, as gnuplot commands.
#pragma once

#include "harness/base/text.h"

typedef struct {
    double low, high;
    bool logarithmic;
    bool whole; // ticks at powers of two, written like 4Ki
} Scale;

// A range that holds `least` to `most` with a little air; a linear one starts at 0.
Scale value_scale(double least, double most, bool logarithmic);
Scale count_scale(double least, double most, bool logarithmic);
// `axis` is "x", "y" or "cb".
void scale_add_commands(Text *script, const char *axis, Scale scale, int most_ticks);
