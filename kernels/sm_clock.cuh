// The device's side of sm_clock.h. The interval begins with start_clock.
#pragma once

#include "kernels/common.cuh"
#include "kernels/sm_clock.h"

__device__ inline void stop_sm_clock(long long start, const SmClock &clock) {
    __syncthreads();
    const long long stop = clock64();
    uint32_t sm;
    asm("mov.u32 %0, %%smid;" : "=r"(sm));
    if (threadIdx.x == 0)
        clock.spans[blockIdx.x] = {static_cast<uint64_t>(start), static_cast<uint64_t>(stop), sm};
}

// Queues the kernel that turns the spans of `blocks` blocks into cycles.
cudaError_t sm_clock_launch(const SmClock &clock, int blocks);

template <typename Job>
cudaError_t launch_with_sm_clock(void (*kernel)(Job), Shape shape, const Job &job) {
    const cudaError_t status = launch(kernel, shape, job);
    return status != cudaSuccess ? status : sm_clock_launch(job.clock, shape.blocks);
}
