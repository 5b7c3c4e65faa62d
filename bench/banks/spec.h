// The axes and metrics of `banks`, by name.
#pragma once

#include "bench/support/request.h"
#include "kernels/access.h"

enum { OP, WIDTH, STRIDE };
