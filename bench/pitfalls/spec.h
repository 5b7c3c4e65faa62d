// The axes and metrics of `pitfalls`, by name.
#pragma once

#include "bench/support/spec.h"
#include "kernels/pitfalls.h"

enum { MISTAKE, CODE };
enum { OUTCOME, WRONG_OUTPUTS, FIX };
enum { RIGHT, SILENTLY_RIGHT, SILENTLY_WRONG, REFUSED, OTHER_ERROR };
enum { CODE_MISTAKEN, CODE_FIXED };
extern const char *const pitfall_outcomes[];
