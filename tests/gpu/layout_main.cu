// Runs the code that `smembench layout` printed into layout.cuh.
#include <cstdio>

__device__ bool right;

// Writes each array's ends behind three static bytes, and reads them all back. The last
// array must be aligned to 1 KiB, which the compiler is kept from assuming.
#define CHECK_ARRAYS(a, b, c)                                                                      \
    __shared__ volatile char bytes[3];                                                             \
    if (threadIdx.x == 0) {                                                                        \
        bytes[blockIdx.x + 2] = 1, a[0] = 2, a[2] = 3, b[0] = 4, b[4] = 5;                         \
        c[0] = {6, 6, 6, 6}, c[3799] = {7, 7, 7, 7};                                               \
    }                                                                                              \
    volatile size_t address = __cvta_generic_to_shared(c);                                         \
    __syncthreads();                                                                               \
    if (threadIdx.x == 32)                                                                         \
        right = bytes[blockIdx.x + 2] == 1 && a[0] == 2 && a[2] == 3 && b[0] == 4 && b[4] == 5 &&  \
                c[0].x == 6 && c[3799].w == 7 && address % 1024 == 0;

#include "layout.cuh"

// Needs many registers, since every value stays alive through the loop.
__global__ void __launch_bounds__(256, 2) hungry(float *data, int rounds) {
    float values[100];
    for (int i = 0; i < 100; i++)
        values[i] = data[i * 256 + threadIdx.x];
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < 100; i++)
            values[i] += values[(i + 1) % 100];
    for (int i = 0; i < 100; i++)
        data[i * 256 + threadIdx.x] = values[i];
}

// Prints the registers of that kernel, and its blocks per SM with 16 KiB.
static int print_hungry() {
    int blocks = 0;
    cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, hungry) ||
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, hungry, 256, 16 << 10))
        return 1;
    std::printf("%d %d\n", attributes.numRegs, blocks);
    return 0;
}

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
    return print_hungry();
}
