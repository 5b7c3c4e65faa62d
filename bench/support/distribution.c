#include "bench/support/distribution.h"

#include "harness/base/random.h"

const char *const distribution_names[] = {
    [DATA_UNIFORM] = "uniform", [DATA_ZIPF] = "zipf",     [DATA_CONSTANT] = "constant",
    [DATA_ONEBANK] = "onebank", [DATA_SORTED] = "sorted", NULL};

// Deals each bin its quota and shuffles, which is several times quicker than a search for each key.
static void draw_zipf(uint32_t bins, Random *random, uint32_t *keys, size_t count) {
    double total = 0;
    for (uint32_t bin = 0; bin < bins; bin++)
        total += 1.0 / (bin + 1);
    uint32_t bin = 0;
    double reached = 1;
    for (size_t i = 0; i < count; i++) {
        while (reached < ((double)i + 0.5) * total / (double)count && bin + 1 < bins)
            reached += 1.0 / (++bin + 1);
        const uint32_t place = random_below(random, (uint32_t)i + 1);
        keys[i] = place < i ? keys[place] : bin;
        keys[place] = bin;
    }
}

void draw_keys(Distribution distribution, uint32_t bins, uint64_t seed, uint32_t *keys,
               size_t count) {
    Random random = {seed};
    if (distribution == DATA_ZIPF) {
        draw_zipf(bins, &random, keys, count);
        return;
    }
    // Not bin 0, where a kernel that read nothing might count too.
    const uint32_t constant = bins > 1 ? 1 + random_below(&random, bins - 1) : 0;
    for (size_t i = 0; i < count; i++)
        if (distribution == DATA_UNIFORM)
            keys[i] = random_below(&random, bins);
        else if (distribution == DATA_ONEBANK)
            keys[i] = 32 * random_below(&random, (bins + 31) / 32);
        else if (distribution == DATA_SORTED)
            keys[i] = (uint32_t)(i * bins / count);
        else
            keys[i] = constant;
}
