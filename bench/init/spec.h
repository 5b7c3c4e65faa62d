// The axes and metrics of `init`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/init.h"

enum { TASK, BYTES, THREADS };
enum { CYCLES, WAVEFRONTS };
