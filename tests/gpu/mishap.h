// A benchmark that really faults and really overruns, to show that a sweep survives both.
#pragma once

#include "kernels/api.h"

typedef enum { MISHAP_NONE, MISHAP_MISALIGNED, MISHAP_SLOW } Mishap;

// Puts out 7 if it gets that far. The slow one spins for three seconds or so.
KERNEL_API cudaError_t mishap_launch(Mishap mishap, uint32_t *out);

extern const struct Benchmark mishap_benchmark;
