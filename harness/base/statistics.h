// The median of a few samples, and how well it is known.
#pragma once

#include <stddef.h>

typedef struct {
    double median;
    double low, high; // the median's 95% interval; NaN with fewer than 6 samples
} Estimate;

// Distribution-free, from order statistics. Leaves `samples` as they are.
Estimate estimate_median(const double *samples, size_t count);
// Half the interval's width.
double estimate_margin(Estimate estimate);
