#include "kernels/sm_clock.cuh"

// SMs need not be numbered without gaps, so there is room for far more than any GPU has.
constexpr int MAX_SMS = FULL_BLOCK;

static __global__ void gather_spans(const SmClock clock, int blocks) {
    __shared__ unsigned long long first[MAX_SMS], last[MAX_SMS];
    __shared__ unsigned residents[MAX_SMS];
    first[threadIdx.x] = ~0ULL;
    last[threadIdx.x] = 0;
    residents[threadIdx.x] = 0;
    __syncthreads();
    for (int block = threadIdx.x; block < blocks; block += MAX_SMS) {
        const BlockSpan span = clock.spans[block];
        atomicMin(&first[span.sm % MAX_SMS], span.start);
        atomicMax(&last[span.sm % MAX_SMS], span.stop);
        atomicAdd(&residents[span.sm % MAX_SMS], 1);
    }
    __syncthreads();
    for (int block = threadIdx.x; block < clock.count; block += MAX_SMS) {
        const uint32_t sm = clock.spans[block].sm % MAX_SMS;
        clock.cycles_per_block[block] = (last[sm] - first[sm]) / residents[sm];
    }
}

cudaError_t sm_clock_launch(const SmClock &clock, int blocks) {
    return launch(gather_spans, {1, MAX_SMS}, clock, blocks);
}
