#include "kernels/access.h"
#include "kernels/shared_ops.cuh"

extern __shared__ __align__(128) uint32_t image[];

template <int Kind> constexpr bool is_matrix = Kind == ACCESS_LDMATRIX || Kind == ACCESS_STMATRIX;

// The data depends on the address alone, so lanes that overlap agree on it.
template <int Kind, int Size> static __device__ uint4 operand(const AccessJob &job, int lane) {
    if constexpr (Kind == ACCESS_ADD)
        return {job.seed + lane};
    uint32_t words[4] = {};
#pragma unroll
    for (int i = 0; i < 4; i++)
        if constexpr (Kind == ACCESS_STMATRIX) // a lane holds word lane % 4 of row lane / 4
            words[i] = ~seeded_word(job.offsets[8 * i + lane / 4] / 4 + lane % 4, job.seed);
        else
            words[i] =
                ~seeded_word(job.offsets[lane] / 4 + i, job.seed) >> 8 * (job.offsets[lane] & 3);
    return {words[0], words[1], words[2], words[3]};
}

template <int Kind, int Size>
static __global__ __launch_bounds__(FULL_BLOCK) void access_throughput(const AccessJob job) {
    for (int i = threadIdx.x; i < job.words; i += FULL_BLOCK)
        image[i] = seeded_word(i, job.seed);
    const int lane = threadIdx.x % WARP;
    const int offset = job.offsets[lane];
    const uint4 value = operand<Kind, Size>(job, lane);
    uint32_t address = shared_address(image) + max(offset, 0);
    uint32_t sum = 0;

    const long long start = start_clock();
    if (is_matrix<Kind> || offset >= 0) {
#pragma unroll 1
        for (int round = 0; round < job.rounds; round++) {
#pragma unroll
            for (int i = 0; i < ACCESS_UNROLL; i++) {
                if constexpr (Kind == ACCESS_LOAD)
                    sum += word_sum(shared_load<Size>(address));
                else if constexpr (Kind == ACCESS_STORE)
                    shared_store<Size>(address, value);
                else if constexpr (Kind == ACCESS_ADD)
                    shared_add(address, value.x);
                else if constexpr (Kind == ACCESS_INC)
                    shared_increment(address);
                else if constexpr (Kind == ACCESS_LDMATRIX)
                    sum += word_sum(load_matrices<Size>(address += job.zero));
                else
                    store_matrices<Size>(address += job.zero, value);
            }
        }
    }
    stop_clock(start, job.clocks);

    for (int i = threadIdx.x; i < job.words; i += FULL_BLOCK)
        sum += image[i] * (2 * i + 1);
    job.out[thread_in_grid()] = sum;
}

// One link of the chain. Where the data cannot be an address, one integer instruction joins them.
// A store or an increment returns nothing, so it is timed until a load has read it back.
template <int Kind, int Size>
static __device__ void follow(uint32_t &address, uint4 &value, bool active, uint32_t expected) {
    if constexpr (Kind == ACCESS_LOAD && Size >= 4) {
        address = shared_load<Size>(address).x;
    } else if constexpr (Kind == ACCESS_LOAD) {
        address += shared_load<Size>(address).x - expected;
    } else if constexpr (Kind == ACCESS_LDMATRIX) {
        address += load_matrices<Size>(address).x - expected;
    } else if constexpr (Kind == ACCESS_ADD) {
        address += shared_add(address, value.x) >> 31;
    } else if constexpr (Kind == ACCESS_STMATRIX) {
        store_matrices<Size>(address, value);
        __syncwarp();
        value = load_matrices<Size>(address);
        __syncwarp();
    } else if constexpr (Kind == ACCESS_INC) {
        shared_increment(address);
        __syncwarp();
        address += shared_load<Size>(address).x >> 31;
        __syncwarp();
    } else {
        if (active)
            shared_store<Size>(address, value);
        __syncwarp();
        if (active)
            value = shared_load<Size>(address);
        __syncwarp();
    }
}

template <int Kind, int Size> static __global__ void access_latency(const AccessJob job) {
    for (int i = threadIdx.x; i < job.words; i += WARP)
        image[i] = ACCESS_CHAIN_FILL;
    __syncthreads();
    const int offset = job.offsets[threadIdx.x];
    const bool active = offset >= 0;
    const uint32_t base = shared_address(image);
    constexpr uint32_t filled =
        Kind == ACCESS_LOAD && Size < 4 ? ACCESS_CHAIN_FILL >> (32 - 8 * Size) : ACCESS_CHAIN_FILL;
    const uint32_t operand = (Kind == ACCESS_ADD ? 1 : 2) + job.zero;
    uint32_t address = base + max(offset, 0);
    uint4 value = {operand, operand, operand, operand};
    if (Kind == ACCESS_LOAD && Size >= 4 && active)
        image[offset / 4] = address;

    const long long start = start_clock();
    // Chains that hold a __syncwarp need the whole warp.
    if (active || (Kind != ACCESS_LOAD && Kind != ACCESS_ADD)) {
#pragma unroll 1
        for (int round = 0; round < job.rounds; round++) {
#pragma unroll
            for (int i = 0; i < ACCESS_UNROLL; i++)
                follow<Kind, Size>(address, value, active, filled + job.zero);
        }
    }
    stop_clock(start, job.clocks);

    uint32_t result = address - base;
    if (Kind == ACCESS_ADD || Kind == ACCESS_INC)
        result = image[result / 4];
    if (Kind == ACCESS_STORE || Kind == ACCESS_STMATRIX)
        result = value.x;
    job.out[threadIdx.x] = active ? result : 0;
}

template <typename Use> static cudaError_t with_access(const AccessJob &job, Use use) {
    return with_constant<ACCESS_LOAD, ACCESS_STORE, ACCESS_ADD, ACCESS_INC, ACCESS_LDMATRIX,
                         ACCESS_STMATRIX>(job.kind, [&](auto kind) {
        const auto sized = [&](auto size) { return use(kind, size); };
        if constexpr (is_matrix<CONSTANT(kind)>)
            return with_constant<1, 2, 4>(job.size, sized);
        else if constexpr (CONSTANT(kind) == ACCESS_ADD || CONSTANT(kind) == ACCESS_INC)
            return with_constant<4>(job.size, sized);
        else
            return with_constant<1, 2, 4, 8, 16>(job.size, sized);
    });
}

cudaError_t access_throughput_launch(const AccessJob *job) {
    return with_access(*job, [&](auto kind, auto size) {
        return launch(access_throughput<CONSTANT(kind), CONSTANT(size)>,
                      {job->blocks, FULL_BLOCK, 4 * job->words}, *job);
    });
}

cudaError_t access_latency_launch(const AccessJob *job) {
    AccessJob chain = *job;
    chain.rounds = ACCESS_CHAIN / ACCESS_UNROLL;
    return with_access(*job, [&](auto kind, auto size) {
        return launch(access_latency<CONSTANT(kind), CONSTANT(size)>, {1, WARP, 4 * job->words},
                      chain);
    });
}
