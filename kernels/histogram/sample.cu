// One block looks at 1,024 keys and chooses the kernel that counts them all. Each warp takes its
// keys from one place in the input, as a warp of those kernels would.
#include "kernels/histogram/bins.cuh"

// With this few rows of 32 bins in the sample, a partition counts most tiles without sorting them.
constexpr int FEW_ROWS = 140, VERY_FEW_ROWS = 24;
// Packed counters are slow if the largest group of equal keys in a warp averages more than this.
constexpr uint32_t MANY_PEERS = 4;
// Keys that a second warp sees tell how many are common, and so whether 8-bit counters overflow
// often. This many mean about 20,000 common keys, which is enough for LONG_INPUT keys; a shorter
// input needs fewer.
constexpr uint32_t FEW_REPEATS = 24, LONG_INPUT = 1 << 28;

constexpr uint32_t SEEN_BITS = 1 << 18;

// Whether no thread has marked the bit before.
static __device__ bool mark(uint32_t *seen, uint32_t bit) {
    return !(atomicOr(&seen[bit / 32], 1u << bit % 32) >> bit % 32 & 1);
}

static __device__ uint32_t lanes_holding(uint32_t bin) {
#if __CUDA_ARCH__ >= 700
    return __match_any_sync(ALL_LANES, bin);
#else
    uint32_t lanes = 0;
    for (int lane = 0; lane < WARP; lane++)
        lanes |= (__shfl_sync(ALL_LANES, bin, lane) == bin) << lane;
    return lanes;
#endif
}

template <typename Key>
static __global__ ONE_BLOCK_PER_SM void histogram_sample(const HistogramJob job,
                                                         HistogramChoices choices) {
    __shared__ __align__(16) struct {
        uint32_t bins[SEEN_BITS / 32], rows[SEEN_BITS / 32 / WARP], peers[WARP];
    } seen;
    const uint32_t count = job.count, part = count / WARP;
    const uint32_t warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const uint32_t place =
        warp * part + __umulhi(seeded_word(warp, 0), part) + lane * KEYS_PER_VECTOR<Key>;
    const Key key = static_cast<const Key *>(job.keys)[min(place, count - 1)];
    clear_shared(&seen, sizeof seen);
    const uint32_t bin = bin_of(key, job.binning);
    const bool valid = bin < job.binning.bins;
    const uint32_t peers = lanes_holding(bin);
    const bool leads = valid && __ffs(peers) - 1 == lane;
    if (leads)
        atomicMax(&seen.peers[warp], __popc(peers));
    const int rows = __syncthreads_count(leads && mark(seen.rows, bin % SEEN_BITS / WARP));
    const uint32_t repeats = __syncthreads_count(leads && !mark(seen.bins, bin % SEEN_BITS));
    const bool crowded = warp_sum(seen.peers[lane]) > MANY_PEERS * WARP;
    const bool even = !crowded && repeats <= FEW_REPEATS * min(max(LONG_INPUT / count, 1u), 4u);
    // Dozens of scattered common keys share the cache's slots, but suit 16-bit counters.
    const bool few_rows = rows <= (crowded || even ? FEW_ROWS : VERY_FEW_ROWS);
    wait_for_earlier_kernels();
    if (threadIdx.x == 0)
        *job.choice = few_rows  ? choices.for_few_rows
                      : crowded ? choices.for_equal_keys
                      : even    ? choices.for_even_keys
                                : choices.otherwise;
}

cudaError_t histogram_sample_launch(const HistogramJob *job, HistogramChoices choices) {
    return with_key(*job, [&](auto key) {
        return launch_job(histogram_sample<decltype(key)>, {1, FULL_BLOCK}, Start::EARLY, *job,
                          choices);
    });
}
