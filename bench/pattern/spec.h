// The axes and metrics of `pattern`, by name.
#pragma once

#include "bench/support/spec.h"

enum { OP, WIDTH, INDEX, ACTIVE, RANDOM };
