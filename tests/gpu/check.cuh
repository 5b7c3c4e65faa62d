// For the small programs that the GPU tests compile.
#pragma once

#include <cstdio>
#include <cstdlib>

static inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}
