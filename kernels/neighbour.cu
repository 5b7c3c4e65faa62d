#include "kernels/cluster.cuh"
#include "kernels/neighbour.h"

extern __shared__ __align__(16) uint32_t words[];

// Returns what the next request of a chain must wait for.
template <int Op, int Width, bool Chained>
static __device__ uint32_t request([[maybe_unused]] uint32_t address, [[maybe_unused]] uint4 v) {
    uint4 got = {};
#if __CUDA_ARCH__ >= 900
    if constexpr (Op == NEIGHBOUR_LOAD && Width == 4)
        asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];"
                     : "=r"(got.x)
                     : "r"(address)
                     : "memory");
    else if constexpr (Op == NEIGHBOUR_LOAD)
        asm volatile("ld.volatile.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(got.x), "=r"(got.y), "=r"(got.z), "=r"(got.w)
                     : "r"(address)
                     : "memory");
    else if constexpr (Op == NEIGHBOUR_STORE && Width == 4)
        asm volatile("st.volatile.shared::cluster.u32 [%0], %1;" ::"r"(address), "r"(v.x)
                     : "memory");
    else if constexpr (Op == NEIGHBOUR_STORE)
        asm volatile("st.volatile.shared::cluster.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(address),
                     "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w)
                     : "memory");
    else if constexpr (Chained)
        asm volatile("atom.relaxed.cluster.shared::cluster.add.u32 %0, [%1], %2;"
                     : "=r"(got.x)
                     : "r"(address), "r"(v.x)
                     : "memory");
    else
        cluster_add(address, v.x);
#endif
    return word_sum(got);
}

template <int Op, int Width, bool Chained>
static __global__ __launch_bounds__(FULL_BLOCK) void neighbour(const NeighbourJob job) {
    const uint32_t rank = blockIdx.x % job.cluster_blocks;
    const uint32_t first = threadIdx.x * Width / 4;
    uint32_t stored[4] = {};
#pragma unroll
    for (int i = 0; i < Width / 4; i++) {
        words[first + i] = seeded_word(first + i, job.seed + rank);
        stored[i] = Op == NEIGHBOUR_ADD ? rank + 1 : seeded_word(first + i, ~job.seed - rank);
    }
    uint32_t address =
        cluster_address(shared_address(words + first), (rank + job.distance) % job.cluster_blocks);
    uint32_t sum = 0;
    cluster_sync();

    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
#pragma unroll
        for (int i = 0; i < NEIGHBOUR_UNROLL; i++) {
            const uint32_t got =
                request<Op, Width, Chained>(address, {stored[0], stored[1], stored[2], stored[3]});
            sum += Op == NEIGHBOUR_LOAD ? got : 0;
            address |= Chained ? got & job.zero : 0;
        }
    }
    // Remote writes have arrived only after this, and no block may leave while it is being read.
    cluster_sync();
    stop_clock(start, job.clocks);

#pragma unroll
    for (int i = 0; i < Width / 4; i++)
        sum += words[first + i];
    job.out[thread_in_grid()] = sum + (Chained ? address & job.zero : 0);
}

static auto kernel_of(const NeighbourJob &job) -> void (*)(NeighbourJob) {
    const bool wide = job.width == 16;
    if (job.op == NEIGHBOUR_ADD)
        return job.chained ? neighbour<NEIGHBOUR_ADD, 4, true> : neighbour<NEIGHBOUR_ADD, 4, false>;
    if (job.op == NEIGHBOUR_STORE)
        return wide ? neighbour<NEIGHBOUR_STORE, 16, false> : neighbour<NEIGHBOUR_STORE, 4, false>;
    if (job.chained)
        return wide ? neighbour<NEIGHBOUR_LOAD, 16, true> : neighbour<NEIGHBOUR_LOAD, 4, true>;
    return wide ? neighbour<NEIGHBOUR_LOAD, 16, false> : neighbour<NEIGHBOUR_LOAD, 4, false>;
}

cudaError_t neighbour_fit(NeighbourJob *job) {
    ClusterLaunch clusters({job->blocks, job->threads, job->shared_bytes}, job->cluster_blocks);
    const cudaError_t status = clusters.fit(kernel_of(*job));
    job->blocks = clusters.config.gridDim.x;
    return status;
}

cudaError_t neighbour_launch(const NeighbourJob *job) {
    return ClusterLaunch({job->blocks, job->threads, job->shared_bytes}, job->cluster_blocks)
        .start(kernel_of(*job), *job);
}
