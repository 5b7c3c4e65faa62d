#include "kernels/interference.h"
#include "kernels/shared_ops.cuh"

constexpr uint32_t BURST_VECTORS = INTERFERENCE_BURST_BYTES / sizeof(uint4);

// The words of each vector add up to its index, so that checking a load costs next to nothing.
static __global__ void fill_source(uint4 *source, uint32_t count, uint32_t seed) {
    for (uint32_t i = thread_in_grid(); i < count; i += gridDim.x * blockDim.x) {
        const uint32_t x = seeded_word(i, seed), y = seeded_word(x, seed), z = seeded_word(y, seed);
        source[i] = {x, y, z, i - x - y - z};
    }
}

// How far the words of a lane's share of the burst at vector `at` are from their right sums.
static __device__ uint32_t burst_error(const uint4 (&burst)[INTERFERENCE_IN_FLIGHT], uint32_t at) {
    uint32_t error = 0;
#pragma unroll
    for (int i = 0; i < INTERFERENCE_IN_FLIGHT; i++)
        error += word_sum(burst[i]) - (at + i * WARP);
    return error;
}

static __device__ void copy_burst([[maybe_unused]] uint32_t to,
                                  [[maybe_unused]] const uint4 *from) {
#if __CUDA_ARCH__ >= 800
#pragma unroll
    for (int i = 0; i < INTERFERENCE_IN_FLIGHT; i++)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + i * WARP * 16),
                     "l"(__cvta_generic_to_global(from + i * WARP))
                     : "memory");
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// The flag is in global memory, where polling it adds nothing to the shared-memory counters.
template <int Traffic> static __device__ uint32_t read_global(const InterferenceJob &job) {
    extern __shared__ __align__(128) uint4 copies[];
    const uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP - job.warps;
    const uint32_t landing = shared_address(copies + warp * BURST_VECTORS + lane);
    const uint4 *source = static_cast<const uint4 *>(job.source);
    const uint32_t vectors = job.source_bytes / sizeof(uint4);
    const uint32_t stream = blockIdx.x * job.traffic_warps + warp;
    const uint64_t streams = gridDim.x * job.traffic_warps;
    uint32_t at = stream * uint64_t{vectors / BURST_VECTORS} / streams * BURST_VECTORS + lane;
    // Only a safeguard: it is one burst, a trip to the L2, for each request of the timed warps.
    const uint32_t most = INTERFERENCE_UNROLL * job.warps * job.rounds;
    const volatile uint64_t *flag = &job.finished[blockIdx.x].cycles;
    uint32_t error = 0, bursts = 0;
    uint4 burst[INTERFERENCE_IN_FLIGHT];
    bool finished = false;
#pragma unroll 1
    while (!finished) {
        const uint64_t signal = *flag;
        at = (at + BURST_VECTORS) & (vectors - 1);
        if constexpr (Traffic == TRAFFIC_COPY) {
            copy_burst(landing, source + at);
        } else {
#pragma unroll
            for (int i = 0; i < INTERFERENCE_IN_FLIGHT; i++)
                burst[i] = __ldca(source + at + i * WARP);
            error += burst_error(burst, at);
        }
        finished = ++bursts == most || __any_sync(ALL_LANES, signal != 0);
    }
    if constexpr (Traffic == TRAFFIC_COPY) {
#pragma unroll
        for (int i = 0; i < INTERFERENCE_IN_FLIGHT; i++)
            burst[i] = shared_load<16>(landing + i * WARP * 16);
        error = burst_error(burst, at);
    }
    if (lane == 0)
        job.bursts[stream] = bursts;
    return job.seed + error;
}

static __device__ void sync_timed_warps(const InterferenceJob &job) {
    asm volatile("bar.sync 1, %0;" ::"r"(job.warps * WARP) : "memory");
}

template <int Op, int Width>
static __device__ uint32_t access_shared(const InterferenceJob &job, uint32_t address, uint4 own) {
    uint32_t sum = 0;
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
        own.x++;
#pragma unroll
        for (int i = 0; i < INTERFERENCE_UNROLL; i++)
            if constexpr (Op == INTERFERENCE_LOAD)
                sum += word_sum(shared_load<Width>(address));
            else
                shared_store<Width>(address, own);
        // Loads that never pause starve the traffic, to a degree that changes from run to run.
        sync_timed_warps(job);
    }
    return Op == INTERFERENCE_LOAD ? sum : word_sum(shared_load<Width>(address));
}

template <int Op, int Width, int Traffic>
static __global__ __launch_bounds__(FULL_BLOCK) void interference(const InterferenceJob job) {
    __shared__ __align__(128) uint32_t words[INTERFERENCE_MAX_WARPS * WARP * Width / 4];
    const int threads = job.warps * WARP;
    const int word = threadIdx.x * Width / 4;
    const uint32_t address = shared_address(words) + 4 * word;
    const uint4 own = {seeded_word(word, job.seed), seeded_word(word + 1, job.seed),
                       seeded_word(word + 2, job.seed), seeded_word(word + 3, job.seed)};
    if (threadIdx.x < threads)
        shared_store<Width>(address, own);

    const long long start = start_clock();
    if (threadIdx.x < threads) {
        job.out[thread_in_grid()] = access_shared<Op, Width>(job, address, own);
        if (threadIdx.x == 0)
            *static_cast<volatile uint64_t *>(&job.finished[blockIdx.x].cycles) = clock64() - start;
    } else {
        job.out[thread_in_grid()] = read_global<Traffic>(job);
    }
}

static __global__ void collect_cycles(const InterferenceJob job) {
    uint64_t total = 0;
    for (int block = threadIdx.x; block < job.blocks; block += WARP) {
        total += job.finished[block].cycles;
        job.finished[block].cycles = 0;
    }
    for (int distance = WARP / 2; distance; distance /= 2)
        total += __shfl_xor_sync(ALL_LANES, total, distance);
    if (threadIdx.x == 0)
        *job.total_cycles = total;
}

cudaError_t interference_fill_launch(const InterferenceJob *job) {
    return launch(fill_source, {1024, 256}, static_cast<uint4 *>(job->source),
                  static_cast<uint32_t>(job->source_bytes / sizeof(uint4)), job->seed);
}

cudaError_t interference_launch(const InterferenceJob *job) {
    const int copied_bytes =
        job->traffic == TRAFFIC_COPY ? job->traffic_warps * INTERFERENCE_BURST_BYTES : 0;
    const Shape shape = {job->blocks, (job->warps + job->traffic_warps) * WARP, copied_bytes};
    const cudaError_t status =
        with_constant<INTERFERENCE_LOAD, INTERFERENCE_STORE>(job->op, [&](auto op) {
            return with_constant<4, 16>(job->width, [&](auto width) {
                return with_constant<TRAFFIC_LOAD, TRAFFIC_COPY>(job->traffic, [&](auto traffic) {
                    return launch(interference<CONSTANT(op), CONSTANT(width), CONSTANT(traffic)>,
                                  shape, *job);
                });
            });
        });
    return status != cudaSuccess ? status : launch(collect_cycles, {1, WARP}, *job);
}
