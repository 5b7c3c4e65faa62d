// Deliberately broken, to prove that the SASS check can fail.
#include <cstdint>

// The PTX has 32 loads, but they are not ld.volatile, so ptxas keeps one.
__global__ void collapsed(uint32_t address, int rounds, uint32_t *out) {
    uint32_t sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 32; i++) {
            uint32_t word;
            asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(address + threadIdx.x));
            sum += word;
        }
    }
    out[threadIdx.x] = sum;
}

// Too large for registers, so it lives in local memory.
__global__ void spilling(int place, uint32_t *out) {
    uint32_t words[1024];
#pragma unroll 1
    for (int i = 0; i < 1024; i++)
        words[i] = out[i] * i;
    out[threadIdx.x] = words[place];
}
