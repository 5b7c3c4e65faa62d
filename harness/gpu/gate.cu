#include "harness/gpu/gate.h"

#include <cstdint>

static __device__ uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Returns just after a tick, so a coarse timer (1 us on many GPUs) costs no accuracy.
static __device__ uint64_t first_tick_after(uint64_t time) {
    uint64_t now;
    do
        now = nanoseconds();
    while (now <= time);
    return now;
}

static __global__ void gate(int microseconds, float *mhz) {
    const uint64_t start = first_tick_after(nanoseconds());
    const long long start_cycle = clock64();
    const uint64_t end = first_tick_after(start + 1000ull * microseconds);
    const long long cycles = clock64() - start_cycle;
    if (mhz)
        *mhz = __fdividef(1000.0f * cycles, end - start);
}

static __global__ void evict(uint4 *buffer, size_t count) {
    unsigned seen = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        seen |= buffer[i].x;
    if (seen) // never, as the buffer holds zeros; it keeps the loads alive
        buffer->y = seen;
}

cudaError_t gate_launch(int microseconds, float *mhz) {
    gate<<<1, 1>>>(microseconds, mhz);
    return cudaGetLastError();
}

cudaError_t evict_launch(void *buffer, size_t bytes, int sms) {
    evict<<<2 * sms, 1024>>>(static_cast<uint4 *>(buffer), bytes / sizeof(uint4));
    return cudaGetLastError();
}
