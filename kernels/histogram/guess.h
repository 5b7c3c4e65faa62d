// The Python package's own call, for a `bincount` that has guessed its number of bins. The package
// carries its own copy of the library, so this is no part of smemhist.h and may change freely.
#pragma once

#include "kernels/histogram/smemhist.h"

typedef enum {
    GUESS_UNCHECKED,
    GUESS_RIGHT,
    GUESS_TOO_FEW, // a key has no bin
    // The last bin has no key, or weights that add up to 0.
    GUESS_MAYBE_TOO_MANY,
} GuessVerdict;

// As smemhist_run, but it waits until a kernel has written the verdict, which must lie in mapped
// host memory. That is sooner than a copy would come, and the work may still be going on.
// The request needs keys and `ignored`, and either 64-bit counts or one channel of weights.
smemhist_status smemhist_run_with_guess(const smemhist_request *request, void *scratch,
                                        size_t scratch_bytes, struct CUstream_st *stream,
                                        volatile GuessVerdict *verdict);
