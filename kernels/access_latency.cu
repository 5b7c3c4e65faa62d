#include "kernels/access.cuh"

struct Chain {
    uint32_t address;
    uint4 value;
    uint32_t filled; // what a load of the starting data gives
    bool active;
    const char *source;
};

// One link of the chain. Where the data cannot be an address, one integer instruction joins them.
// A store or an increment returns nothing, so it is timed until a load has read it back.
template <int Kind, int Size> static __device__ void follow(Chain &chain) {
    uint32_t &address = chain.address;
    if constexpr (Kind == ACCESS_LOAD && Size >= 4) {
        address = shared_load<Size>(address).x;
    } else if constexpr (Kind == ACCESS_LOAD) {
        address += shared_load<Size>(address).x - chain.filled;
    } else if constexpr (is_ldmatrix<Kind>) {
        address += load_matrices<Size, is_transposed<Kind>>(address).x - chain.filled;
    } else if constexpr (Kind == ACCESS_ADD) {
        address += shared_add(address, chain.value.x) >> 31;
    } else if constexpr (Kind == ACCESS_EXCH) {
        address += shared_exchange<Size>(address, chain.value) >> 31;
    } else if constexpr (Kind == ACCESS_CAS) {
        const uint4 expected = {chain.filled, chain.filled};
        address += shared_compare_and_swap<Size>(address, expected, chain.value) >> 31;
    } else if constexpr (is_copy<Kind>) {
        copy_async<Size, Kind == ACCESS_COPY_CG>(address, chain.source);
        wait_for_copies();
    } else if constexpr (is_stmatrix<Kind>) {
        store_matrices<Size, is_transposed<Kind>>(address, chain.value);
        __syncwarp();
        chain.value = load_matrices<Size, is_transposed<Kind>>(address);
        __syncwarp();
    } else if constexpr (Kind == ACCESS_INC) {
        shared_increment(address);
        __syncwarp();
        address += shared_load<Size>(address).x >> 31;
        __syncwarp();
    } else {
        if (chain.active)
            shared_store<Size>(address, chain.value);
        __syncwarp();
        if (chain.active)
            chain.value = shared_load<Size>(address);
        __syncwarp();
    }
}

template <int Kind, int Size> static __global__ void access_latency(const AccessJob job) {
#pragma unroll 4
    for (int i = threadIdx.x; i < job.words; i += WARP)
        image[i] = ACCESS_CHAIN_FILL;
    __syncthreads();
    const int offset = job.offsets[threadIdx.x];
    const uint32_t base = shared_address(image);
    constexpr uint32_t filled =
        Kind == ACCESS_LOAD && Size < 4 ? ACCESS_CHAIN_FILL >> (32 - 8 * Size) : ACCESS_CHAIN_FILL;
    const uint32_t operand = (Kind == ACCESS_ADD ? 1 : ACCESS_CHAIN_VALUE) + job.zero;
    Chain chain;
    chain.address = base + max(offset, 0);
    chain.value = {operand, operand, operand, operand};
    chain.filled = filled + job.zero;
    chain.active = offset >= 0;
    chain.source = job.source + threadIdx.x * Size;
    if (Kind == ACCESS_LOAD && Size >= 4 && chain.active)
        image[offset / 4] = chain.address;

    constexpr bool whole_warp = is_matrix<Kind> || Kind == ACCESS_STORE || Kind == ACCESS_INC;
    const long long start = start_clock();
    if (whole_warp || chain.active) {
#pragma unroll 1
        for (int round = 0; round < job.rounds; round++) {
#pragma unroll
            for (int i = 0; i < ACCESS_UNROLL; i++)
                follow<Kind, Size>(chain);
        }
    }
    stop_clock(start, job.clocks);

    uint32_t result = chain.address - base;
    if (Kind == ACCESS_STORE || is_stmatrix<Kind>)
        result = chain.value.x;
    else if (Kind != ACCESS_LOAD && !is_ldmatrix<Kind>)
        result = image[result / 4];
    job.out[threadIdx.x] = chain.active ? result : 0;
}

cudaError_t access_latency_launch(const AccessJob *job) {
    return with_access(*job, [&](auto kind, auto size) {
        return launch(access_latency<CONSTANT(kind), CONSTANT(size)>, {1, WARP, 4 * job->words},
                      *job);
    });
}
