#include "kernels/common.cuh"
#include "kernels/occupancy.h"

extern __shared__ uint32_t own_words[];

constexpr int LINE_BYTES = 128;
constexpr int L1_STEP_BYTES = 4096;

// Cycles per load on a second pass over `bytes` of the table. `at` comes back to 0 after each pass;
// carrying it on keeps every load alive.
static __device__ uint32_t revisit_cycles(const uint32_t *table, int bytes, uint32_t &at) {
    long long start = 0;
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++, at -= bytes / 4) {
        start = clock64();
#pragma unroll 1
        for (int line = 0; line < bytes / LINE_BYTES; line++)
            asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(at) : "l"(table + at) : "memory");
    }
    return static_cast<uint32_t>(clock64() - start) / (bytes / LINE_BYTES);
}

// A set fits while revisiting it is under 1.5 times as slow as revisiting one step's worth.
static __device__ void probe_l1(const OccupancyJob &job) {
    uint32_t end = 0;
    const uint32_t hit = revisit_cycles(job.table, L1_STEP_BYTES, end);
    int steps = 0;
#pragma unroll 1
    for (int more = 64; more; more /= 2)
        if (revisit_cycles(job.table, (steps + more) * L1_STEP_BYTES, end) < hit + hit / 2)
            steps += more;
    job.census->l1_bytes = steps * L1_STEP_BYTES;
    job.out[0] = end;
}

static __global__ __launch_bounds__(OCCUPANCY_THREADS) void occupancy(const OccupancyJob job,
                                                                      int first_block) {
    if (job.probes_l1) {
        if (threadIdx.x == 0)
            probe_l1(job);
        return;
    }
    const uint32_t block = first_block + blockIdx.x;
    const uint32_t thread = block * OCCUPANCY_THREADS + threadIdx.x;
    const int last_word = job.shared_bytes / 4 - 1;
    uint32_t sm;
    asm("mov.u32 %0, %%smid;" : "=r"(sm));
    uint32_t *resident = &job.census->resident[sm % OCCUPANCY_MAX_SMS];
    if (threadIdx.x == 0) {
        atomicMax(&job.census->most_resident, atomicAdd(resident, 1) + 1);
        if (last_word >= 0)
            own_words[0] = own_words[last_word] = block;
    }
    uint32_t at = thread % OCCUPANCY_TABLE_WORDS;
#pragma unroll 1
    for (int hop = 0; hop < job.hops; hop++)
        at = __ldcg(job.table + at);
    __syncthreads();
    const bool intact = last_word < 0 || (own_words[0] == block && own_words[last_word] == block);
    job.out[thread] = intact ? at : ~0u;
    // Waiting for the answer keeps the block here until it has been counted out.
    if (threadIdx.x == 0 && atomicSub(resident, 1) == 0)
        job.out[thread] = ~0u;
}

static cudaError_t configure(const OccupancyJob &job) {
    const cudaError_t status = opt_in(occupancy, job.shared_bytes);
    return status != cudaSuccess
               ? status
               : cudaFuncSetAttribute(occupancy, cudaFuncAttributePreferredSharedMemoryCarveout,
                                      job.carveout);
}

cudaError_t occupancy_launch(const OccupancyJob *job) {
    const cudaError_t status = configure(*job);
    return status != cudaSuccess
               ? status
               : launch(occupancy,
                        {job->probes_l1 ? 1 : job->blocks, OCCUPANCY_THREADS, job->shared_bytes},
                        *job, 0);
}

cudaError_t occupancy_create_streams(Streams *streams) {
    cudaError_t status = cudaSuccess;
    for (int i = 0; i < OCCUPANCY_STREAMS && status == cudaSuccess; i++)
        status = cudaStreamCreate(&streams->handles[i]);
    return status;
}

cudaError_t occupancy_destroy_streams(const Streams *streams) {
    cudaError_t status = cudaSuccess;
    for (int i = 0; i < OCCUPANCY_STREAMS && streams->handles[i] && status == cudaSuccess; i++)
        status = cudaStreamDestroy(streams->handles[i]);
    return status;
}

cudaError_t occupancy_streams_launch(const OccupancyJob *job, const Streams *streams, int count) {
    const int blocks = job->blocks / count;
    cudaError_t status = configure(*job);
    for (int i = 0; i < count && status == cudaSuccess; i++) {
        occupancy<<<blocks, OCCUPANCY_THREADS, job->shared_bytes, streams->handles[i]>>>(
            *job, i * blocks);
        status = cudaGetLastError();
    }
    return status;
}

cudaError_t occupancy_predict(const OccupancyJob *job, int *blocks_per_sm) {
    const cudaError_t status = configure(*job);
    return status != cudaSuccess
               ? status
               : cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                     blocks_per_sm, occupancy, OCCUPANCY_THREADS, job->shared_bytes);
}

// An opt-in stays with its kernel, so each question has its own.
template <bool OptsIn> static __global__ void empty_kernel() {
}

cudaError_t occupancy_largest_launch(bool with_opt_in, int *bytes) {
    *bytes = 0;
    for (int more = 1 << 20; more; more /= 2) {
        const auto kernel = with_opt_in ? empty_kernel<true> : empty_kernel<false>;
        if (!with_opt_in || opt_in(kernel, *bytes + more) == cudaSuccess)
            kernel<<<1, WARP, *bytes + more>>>();
        const cudaError_t status = cudaGetLastError();
        if (status == cudaSuccess)
            *bytes += more;
        else if (status != cudaErrorInvalidValue && status != cudaErrorInvalidConfiguration)
            return status;
    }
    return cudaDeviceSynchronize();
}
