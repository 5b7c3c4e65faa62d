#include "kernels/float_atomics.cuh"
#include "kernels/pitfalls.h"

extern __shared__ __align__(16) uint32_t first_array[];
extern __shared__ __align__(16) uint32_t second_array[];

static __device__ int mirror() {
    return PITFALL_THREADS - 1 - threadIdx.x;
}

// An opt-in stays with its kernel, so the launch that lacks one needs a copy of its own.
template <bool OptsIn> static __global__ void pitfall_reverse(const PitfallJob job) {
    first_array[threadIdx.x] = job.in[threadIdx.x];
    __syncthreads();
    job.out[threadIdx.x] = first_array[mirror()];
}

// Every extern array starts at the same address.
static __global__ void pitfall_two_arrays(const PitfallJob job) {
    uint32_t *values = first_array;
    uint32_t *masks = job.fixed ? values + PITFALL_THREADS : second_array;
    values[threadIdx.x] = job.in[threadIdx.x] ^ threadIdx.x;
    __syncthreads();
    masks[threadIdx.x] = threadIdx.x;
    __syncthreads();
    job.out[threadIdx.x] = values[mirror()] ^ masks[mirror()];
}

static __global__ void pitfall_doubles(const PitfallJob job, int ints_before) {
    double *doubles = reinterpret_cast<double *>(first_array + ints_before);
    doubles[threadIdx.x] = job.in[threadIdx.x];
    __syncthreads();
    job.out[threadIdx.x] = static_cast<uint32_t>(doubles[mirror()]);
}

template <bool Waits> static __global__ void pitfall_barrier(const PitfallJob job) {
    __shared__ volatile uint32_t values[PITFALL_THREADS];
    values[threadIdx.x] = job.in[threadIdx.x];
    if (Waits)
        __syncthreads();
    job.out[threadIdx.x] = values[mirror()];
}

static __global__ void pitfall_bins(const PitfallJob job) {
    __shared__ uint32_t bins[PITFALL_THREADS];
    const bool has_item = threadIdx.x < PITFALL_ITEMS;
    if (!job.fixed && !has_item)
        return;
    bins[threadIdx.x] = 0;
    __syncthreads();
    if (has_item)
        atomicAdd(&bins[job.in[threadIdx.x] % PITFALL_THREADS], 1);
    __syncthreads();
    atomicAdd(&job.out[threadIdx.x], bins[threadIdx.x]);
}

static __global__ void pitfall_heap(const PitfallJob job) {
    void *memory = job.fixed
                       ? static_cast<char *>(job.pool) + threadIdx.x * PITFALL_HEAP_BYTES_PER_THREAD
                       : malloc(PITFALL_HEAP_BYTES_PER_THREAD);
    volatile uint32_t *word = static_cast<uint32_t *>(memory);
    *word = job.in[threadIdx.x];
    job.out[mirror()] = *word;
    __syncthreads();
    if (!job.fixed)
        free(memory);
}

template <typename Counter> static __global__ void pitfall_counters(const PitfallJob job) {
    if constexpr (!std::is_same_v<Counter, __half> || HAS_HALF_ATOMICS) {
        Counter *counter = reinterpret_cast<Counter *>(first_array + threadIdx.x);
        *counter = Counter(0.0f);
// Unrolled, the retry loops would take ten seconds to compile.
#pragma unroll 1
        for (int i = 0; i < PITFALL_COUNTS; i++)
            add_atomically(counter, Counter(1.0f));
        job.out[threadIdx.x] = static_cast<int>(*counter);
    }
}

static __global__ void pitfall_slow_reverse(const PitfallJob job) {
    constexpr long long busy_cycles = 2000000;
    for (const long long start = clock64(); clock64() - start < busy_cycles;) {
    }
    job.out[threadIdx.x] = job.in[mirror()];
}

// With no opt-in, as people write it.
template <typename... Parameters, typename... Arguments>
static cudaError_t plain_launch(void (*kernel)(Parameters...), size_t bytes,
                                Arguments... arguments) {
    kernel<<<1, PITFALL_THREADS, bytes>>>(arguments...);
    return cudaGetLastError();
}

cudaError_t pitfall_launch(const PitfallJob *job) {
    constexpr int bytes = PITFALL_THREADS * sizeof(uint32_t);
    const bool fixed = job->fixed;
    switch (job->pitfall) {
    case PITFALL_NO_LAUNCH_BYTES:
        return plain_launch(pitfall_reverse<false>, fixed ? bytes : 0, *job);
    case PITFALL_ELEMENTS_NOT_BYTES:
        return plain_launch(pitfall_reverse<false>, fixed ? bytes : PITFALL_THREADS, *job);
    case PITFALL_MIB_FOR_KIB:
        return plain_launch(pitfall_reverse<false>, fixed ? 12 << 10 : 12 << 20, *job);
    case PITFALL_ALIASED_EXTERNS:
        return plain_launch(pitfall_two_arrays, 2 * bytes, *job);
    case PITFALL_ODD_DOUBLE:
        return plain_launch(pitfall_doubles, 16 + 2 * bytes, *job, fixed ? 4 : 3);
    case PITFALL_NO_BARRIER:
        return plain_launch(fixed ? pitfall_barrier<true> : pitfall_barrier<false>, 0, *job);
    case PITFALL_EARLY_RETURN:
        return plain_launch(pitfall_bins, 0, *job);
    case PITFALL_NO_OPT_IN:
        return fixed
                   ? launch(pitfall_reverse<true>, {1, PITFALL_THREADS, PITFALL_OPT_IN_BYTES}, *job)
                   : plain_launch(pitfall_reverse<false>, PITFALL_OPT_IN_BYTES, *job);
    case PITFALL_EMPTY_HEAP:
        return plain_launch(pitfall_heap, 0, *job);
    case PITFALL_HALF_COUNTERS:
        return plain_launch(fixed ? pitfall_counters<uint32_t> : pitfall_counters<__half>, bytes,
                            *job);
    case PITFALL_UNSYNCHRONISED_MAP:
        return plain_launch(pitfall_slow_reverse, 0, *job);
    }
    return cudaErrorInvalidValue;
}
