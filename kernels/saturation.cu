#include "kernels/saturation.h"
#include "kernels/shared_ops.cuh"
#include "kernels/sm_clock.cuh"

extern __shared__ __align__(128) uint32_t ring[];

template <int Width> static __device__ void link_ring(int offset, uint32_t seed) {
#pragma unroll 1
    for (int slot = 0; slot < SATURATION_SLOTS; slot++) {
        const int word = (slot * SATURATION_SLOT_BYTES + offset) / 4;
        const int next = (slot + 1) % SATURATION_SLOTS * SATURATION_SLOT_BYTES + offset;
        shared_store<Width>(shared_address(ring + word),
                            {shared_address(ring) + next, seeded_word(word + 1, seed),
                             seeded_word(word + 2, seed), seeded_word(word + 3, seed)});
    }
}

template <int Width, int Loads>
static __global__ __launch_bounds__(FULL_BLOCK) void saturation(const SaturationJob job) {
    const uint32_t base = shared_address(ring);
    const int offset = job.offsets[threadIdx.x % WARP];
    if (threadIdx.x < WARP)
        link_ring<Width>(offset, job.seed);
    uint4 chains[Loads] = {};
#pragma unroll
    for (int chain = 0; chain < Loads; chain++)
        chains[chain].x = base + chain % SATURATION_SLOTS * SATURATION_SLOT_BYTES + offset;

    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
#pragma unroll
        for (int i = 0; i < SATURATION_UNROLL; i++)
            chains[i % Loads] = shared_load<Width>(chains[i % Loads].x);
    }
    stop_sm_clock(start, job.clock);

    uint32_t sum = 0;
#pragma unroll
    for (int chain = 0; chain < Loads; chain++)
        sum += (2 * chain + 1) * (word_sum(chains[chain]) - base);
    job.out[thread_in_grid()] = sum;
}

template <typename Use> static cudaError_t with_kernel(const SaturationJob &job, Use use) {
    return with_constant<4, 8, 16>(job.width, [&](auto width) {
        return with_constant<1, 2, 4, SATURATION_MAX_LOADS>(job.loads, [&](auto loads) {
            return use(saturation<CONSTANT(width), CONSTANT(loads)>);
        });
    });
}

cudaError_t saturation_resident_blocks(const SaturationJob *job, int *blocks) {
    return with_kernel(*job, [&](auto kernel) {
        const cudaError_t status = opt_in(kernel, job->shared_bytes);
        return status != cudaSuccess ? status
                                     : cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                                           blocks, kernel, job->threads, job->shared_bytes);
    });
}

cudaError_t saturation_launch(const SaturationJob *job) {
    return with_kernel(*job, [&](auto kernel) {
        return launch_with_sm_clock(kernel, {job->blocks, job->threads, job->shared_bytes}, *job);
    });
}
