#include "harness/report/scale.h"

#include "harness/base/number.h"

#include <math.h>

Scale value_scale(double least, double most, bool logarithmic) {
    if (!logarithmic)
        return (Scale){0, most > 0 ? 1.08 * most : 1};
    const double air = fmax(1.5, pow(most / least, 0.06));
    return (Scale){least / air, most * air, true};
}

Scale count_scale(double least, double most, bool logarithmic) {
    if (logarithmic) {
        const double air = pow(fmax(most / least, 2), 0.04);
        return (Scale){least / air, most * air, true, true};
    }
    const double air = fmax(most - least, 1) * 0.03;
    return (Scale){least - air, most + air, false, true};
}

static void add_tick(Text *script, const char *axis, Scale scale, double value) {
    if (value < scale.low || value > scale.high)
        return;
    text_add(script, "set %stics add (\"", axis);
    if (scale.whole)
        text_add(script, "%s", format_size((int64_t)value).text);
    else if (value >= 1e4)
        text_add(script, "%g%s", value / (value >= 1e6 ? 1e6 : 1e3), value >= 1e6 ? "M" : "k");
    else
        text_add(script, "%g", value);
    text_add(script, "\" %.15g)\n", value);
}

static double linear_step(Scale scale, int most_ticks) {
    const double least = (scale.high - scale.low) / most_ticks;
    if (scale.whole)
        return exp2(fmax(0, ceil(log2(least))));
    const double decade = pow(10, floor(log10(least)));
    if (least <= 2 * decade)
        return 2 * decade;
    return least <= 5 * decade ? 5 * decade : 10 * decade;
}

void scale_add_commands(Text *script, const char *axis, Scale scale, int most_ticks) {
    text_add(script, "%sset logscale %s\nset %srange [%.15g:%.15g]\nset %stics ()\n",
             scale.logarithmic ? "" : "un", axis, axis, scale.low, scale.high, axis);
    if (!scale.logarithmic) {
        const double step = linear_step(scale, most_ticks);
        for (int i = 0; i <= most_ticks + 1; i++)
            add_tick(script, axis, scale, (floor(scale.low / step) + i) * step);
        return;
    }
    const double base = scale.whole || scale.high / scale.low < 300 ? 2 : 10;
    const double first = log(scale.low) / log(base);
    const double step = ceil((log(scale.high) / log(base) - first) / most_ticks);
    for (int i = 0; i <= most_ticks + 1; i++)
        add_tick(script, axis, scale, pow(base, (floor(first / step) + i) * step));
}
