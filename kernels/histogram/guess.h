// The Python package's own call, for a `bincount` that has guessed its number of bins. The package
// carries its own copy of the library, so this is no part of smemhist.h and may change freely.
#pragma once

#include "kernels/histogram/smemhist.h"

typedef enum {
    GUESS_UNCHECKED,
    GUESS_RIGHT,
    GUESS_TOO_FEW,  // a key has no bin
    GUESS_TOO_MANY, // the last bin has no key
} GuessVerdict;

// They come in one struct, since Python takes long over each argument. The request comes last, as
// it may be cut short.
typedef struct {
    void *scratch;
    size_t scratch_bytes;
    struct CUstream_st *stream;
    volatile GuessVerdict *verdict; // in mapped host memory
    // It needs keys and `ignored`, and either 64-bit counts or one channel of weights.
    smemhist_request request;
} GuessArguments;

// As smemhist_run, but it waits until a kernel has written the verdict. That is sooner than a copy
// would come, and the work may still be going on.
smemhist_status smemhist_run_with_guess(const GuessArguments *arguments);
