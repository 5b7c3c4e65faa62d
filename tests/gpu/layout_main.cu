// Runs the code that `smembench layout` printed into layout.cuh.
#include <cstdio>

__device__ bool right;

// Writes each array's ends behind three static bytes, and reads them all back.
#define CHECK_ARRAYS(a, b, c)                                                                      \
    __shared__ volatile char bytes[3];                                                             \
    if (threadIdx.x == 0) {                                                                        \
        bytes[blockIdx.x + 2] = 1, a[0] = 2, a[2] = 3, b[0] = 4, b[4] = 5;                         \
        c[0] = {6, 6, 6, 6}, c[3799] = {7, 7, 7, 7};                                               \
    }                                                                                              \
    __syncthreads();                                                                               \
    if (threadIdx.x == 32)                                                                         \
        right = bytes[blockIdx.x + 2] == 1 && a[0] == 2 && a[2] == 3 && b[0] == 4 && b[4] == 5 &&  \
                c[0].x == 6 && c[3799].w == 7;

#include "layout.cuh"

int main() {
    bool result = false;
    int blocks = 0;
    cudaFuncAttributes attributes;
    if (launch_kernel(1) || cudaMemcpyFromSymbol(&result, right, sizeof result) ||
        cudaFuncGetAttributes(&attributes, kernel) ||
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 256,
                                                      attributes.maxDynamicSharedSizeBytes))
        return 1;
    std::printf("%s, blocks %d\n", result ? "right" : "wrong", blocks);
}
