// How the warps and the blocks of an exchange keep step.
#pragma once

#include "kernels/histogram/weighted/exchange_layout.cuh"

// Each kind of warp comes to the barriers in a loop of its own, which __syncthreads does not allow.
// After a meeting, the outboxes are SENT and then EMPTIED for the next round.
constexpr int MEETING = 1, SENT = 2, EMPTIED = 3;

// These two are for the sending warps and the last one.
template <int Barrier> __device__ void wait_at() {
    asm volatile("barrier.sync %0, %1;" ::"n"(Barrier), "n"(SENDING_THREADS + WARP) : "memory");
}

template <int Barrier> __device__ void arrive_at() {
    asm volatile("barrier.arrive %0, %1;" ::"n"(Barrier), "n"(SENDING_THREADS + WARP) : "memory");
}

// By the whole block, before it sends a round and adds the one two before. Returns whether all of
// its threads are ready to go on.
__device__ inline bool meet(bool goes_on = true) {
    uint32_t all;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.and.pred p, %2, %3, p; "
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(all)
                 : "r"(uint32_t{goes_on}), "n"(MEETING), "n"(int{FULL_BLOCK})
                 : "memory");
    return all;
}

// These two order no more than they must, which __threadfence would.
__device__ inline void add_one_and_release(uint32_t *word) {
#if __CUDA_ARCH__ >= 700
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(__cvta_generic_to_global(word))
                 : "memory");
#else
    __threadfence();
    atomicAdd(word, 1);
#endif
}

__device__ inline uint32_t load_and_acquire(const uint32_t *word) {
    uint32_t value;
#if __CUDA_ARCH__ >= 700
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];"
                 : "=r"(value)
                 : "l"(__cvta_generic_to_global(word))
                 : "memory");
#else
    value = *static_cast<const volatile uint32_t *>(word);
    __threadfence();
#endif
    return value;
}

// By any thread, before its block announces that round.
__device__ inline void fail(Exchange *exchange, uint32_t round) {
    atomicMax(&exchange->failure, ~round);
}

// By the last warp. Waits until the block has sent a round, and tells all blocks.
__device__ inline void announce(Exchange *exchange, uint32_t round) {
    wait_at<SENT>();
    if (threadIdx.x == PACING_THREAD)
        add_one_and_release(exchange->arrivals[round % QUEUE_SETS]);
    __syncwarp();
}

// By the last warp. Waits until every block has sent a round, and returns whether it suited them
// all.
__device__ inline bool receive(Exchange *exchange, uint32_t round) {
    const uint32_t all = (round / QUEUE_SETS + 1) * gridDim.x;
    while (load_and_acquire(exchange->arrivals[round % QUEUE_SETS]) < all) {
    }
    // That queue has been added, and no block refills it before this one's next announcement.
    if (threadIdx.x == PACING_THREAD)
        *queued_quads(exchange, round + QUEUE_SETS - 2, blockIdx.x) = 0;
    return __all_sync(ALL_LANES, *static_cast<volatile uint32_t *>(&exchange->failure) < ~round);
}
