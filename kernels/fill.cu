#include "kernels/common.cuh"

static __global__ void fill(uint32_t *words, size_t count, uint32_t seed, uint32_t mask) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        words[i] = seeded_word(i, seed) & mask;
}

cudaError_t fill_launch(uint32_t *words, size_t count, uint32_t seed, uint32_t mask) {
    return launch(fill, {1024, 256}, words, count, seed, mask);
}
