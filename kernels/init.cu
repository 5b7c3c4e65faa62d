#include "kernels/init.h"
#include "kernels/shared_ops.cuh"

extern __shared__ __align__(16) uint32_t array[];

template <int Task> static __device__ void write(uint32_t base, int bytes, uint32_t value) {
    const uint4 values = {value, value, value, value};
    if constexpr (Task >= INIT_CLEAR_WORDS) {
        constexpr int width = Task == INIT_CLEAR_WORDS ? 4 : 16;
#pragma unroll 4
        for (int offset = threadIdx.x * width; offset < bytes; offset += blockDim.x * width)
            shared_store<width>(base + offset, values);
    } else if (Task == INIT_ALL_THREADS || threadIdx.x < (Task == INIT_ONE_WARP ? WARP : 1)) {
        shared_store<4>(base, values);
    }
}

template <int Task> static __global__ __launch_bounds__(FULL_BLOCK) void init(const InitJob job) {
    const uint32_t base = shared_address(array);
    // From the far end, where another thread wrote last.
    const uint32_t own = Task >= INIT_CLEAR_WORDS ? job.bytes - 4 - 4 * threadIdx.x % job.bytes : 0;
    uint32_t value = job.seed, sum = 0;
    const long long start = start_clock();
#pragma unroll 1
    for (int done = 0; done < job.steps; done += INIT_UNROLL) {
#pragma unroll
        for (int i = 0; i < INIT_UNROLL; i++, value++) {
            if constexpr (Task == INIT_BARRIER) {
                sum += value;
            } else {
                write<Task>(base, job.bytes, value);
                __syncthreads();
                sum += shared_load<4>(base + own).x;
            }
            __syncthreads();
        }
    }
    stop_clock(start, job.clocks);
    job.out[thread_in_grid()] = sum;
}

cudaError_t init_launch(const InitJob *job) {
    return with_constant<INIT_BARRIER, INIT_ONE_THREAD, INIT_ONE_WARP, INIT_ALL_THREADS,
                         INIT_CLEAR_WORDS, INIT_CLEAR_VECTORS>(job->task, [&](auto task) {
        return launch(init<CONSTANT(task)>, {job->blocks, job->threads, job->bytes}, *job);
    });
}
