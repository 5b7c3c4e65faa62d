// The first kernel of a partition. A tile whose keys lie close together, as sorted keys do, or
// mostly in a few rows of bins, is counted at once instead.
#include "kernels/histogram/partition_scratch.cuh"
#include "kernels/histogram/row_cache.cuh"

constexpr int KEYS_PER_THREAD = TILE_KEYS / SORT_THREADS;
constexpr int CURSORS_PER_THREAD = SORT_CURSORS / SORT_THREADS;
constexpr int SORT_WARPS = SORT_THREADS / WARP;
constexpr int WAVES_IF_SAMPLED = 8;
constexpr int MANY_BUCKETS = 256;
// The share of a tile's keys that the cache must hold, in threads that find theirs.
constexpr int ENOUGH_HITS = SORT_THREADS * 27 / 32, MOST_HITS = SORT_THREADS * 93 / 100;
// More claims than this that meet mean that a common row has no slot, and would queue in the L2.
constexpr int FEW_CONFLICTS = 11;
constexpr uint32_t MOST_SEEDS = 3;
constexpr int ADDS_IN_FLIGHT = 8;

struct SortSpace {
    union {
        alignas(16) uint16_t low_bits[TILE_KEYS];
        uint32_t window[WINDOW_BINS + WARP];
        RowCache cache;
    };
    // A bucket has up to 32 cursors, one for each lane, so that no keys can make them conflict.
    uint32_t cursors[SORT_CURSORS];
    uint32_t least[SORT_WARPS], most[SORT_WARPS], sums[SORT_WARPS];
};

using TileBins = uint32_t[KEYS_PER_THREAD];

// One of a thread's bins. Threads differ in which, so that together they sample every part of a
// tile and every place in a vector. Another `from` gives another sample.
static __device__ uint32_t pick_bin(const TileBins &bins, int from = 0) {
    constexpr int step = 4, choices = KEYS_PER_THREAD / step;
    const uint32_t choice = __umulhi(threadIdx.x * HASH_FACTOR, choices);
    uint32_t bin = bins[from];
#pragma unroll
    for (int i = 1; i < choices; i++)
        bin = choice == i ? bins[(from + i * step + i % step) % KEYS_PER_THREAD] : bin;
    return bin;
}

// The tile's least and greatest bins. It includes a barrier.
static __device__ uint2 tile_span(const TileBins &bins, SortSpace &space) {
    uint32_t least = ~0u, most = 0;
#pragma unroll
    for (const uint32_t bin : bins) {
        least = min(least, bin);
        most = max(most, bin);
    }
    least = warp_min(least);
    most = warp_max(most);
    if (threadIdx.x % WARP == 0) {
        space.least[threadIdx.x / WARP] = least;
        space.most[threadIdx.x / WARP] = most;
    }
    __syncthreads();
    const uint32_t warp = threadIdx.x % SORT_WARPS;
    return {warp_min(space.least[warp]), warp_max(space.most[warp])};
}

// Counts the keys from bin `first` to bin `last`, a window at a time.
static __device__ void count_windows(const HistogramJob &job, const TileBins &bins, uint32_t first,
                                     uint32_t last, SortSpace &space) {
#pragma unroll 1
    for (; first <= last; first += WINDOW_BINS) {
        const uint32_t length = min(last - first + 1, WINDOW_BINS);
        const uint32_t spare = spare_bin(length);
        clear_shared(space.window, (length + 2 * WARP - 1) / WARP * WARP * sizeof(uint32_t));
#pragma unroll
        for (const uint32_t bin : bins)
            atomicAdd(&space.window[scrambled_place(min(bin - first, spare))], 1);
        __syncthreads();
        merge_scrambled(job, first, length, space.window);
        __syncthreads();
    }
}

// Turns each cursor's count into the sum of the counts before it.
static __device__ void scan_cursors(SortSpace &space) {
    uint32_t *own = &space.cursors[threadIdx.x * CURSORS_PER_THREAD];
    uint32_t counts[CURSORS_PER_THREAD], sum = 0;
#pragma unroll
    for (int i = 0; i < CURSORS_PER_THREAD; i++)
        sum += counts[i] = own[i];
    uint32_t start = sum_before(sum, space.sums);
#pragma unroll
    for (int i = 0; i < CURSORS_PER_THREAD; i++) {
        own[i] = start;
        start += counts[i];
    }
    __syncthreads();
}

// Equal keys put the lanes' cursors 512 apart, in one bank, so the vectors of a row change places.
static __device__ uint32_t swizzled(uint32_t position) {
    return position ^ (position / 64 * HASH_FACTOR >> 26 & 0x38);
}

// Adds each of the tile's segments to its bucket's list. `copies` cursors stand at the start of
// each bucket from `first_bucket` on. Warps with no bucket do not wait for the answers.
static __device__ void list_segments(const Partition &partition, uint32_t tile,
                                     uint32_t first_bucket, uint32_t buckets, uint32_t copies,
                                     const SortSpace &space) {
    uint32_t starts[CURSORS_PER_THREAD], ends[CURSORS_PER_THREAD];
#pragma unroll
    for (int step = 0; step < CURSORS_PER_THREAD; step++) {
        const uint32_t i = step * SORT_THREADS + threadIdx.x;
        starts[step] = i < buckets ? space.cursors[i * copies] : TILE_KEYS;
        ends[step] = i + 1 < buckets ? space.cursors[(i + 1) * copies] : TILE_KEYS;
    }
    __syncthreads();
    if (threadIdx.x >= buckets)
        return;
    auto *totals = reinterpret_cast<unsigned long long *>(partition.totals + first_bucket);
    unsigned long long before[CURSORS_PER_THREAD] = {};
#pragma unroll
    for (int step = 0; step < CURSORS_PER_THREAD; step++) {
        const uint32_t vectors =
            (ends[step] - 1) / LOW_BITS_PER_VECTOR - starts[step] / LOW_BITS_PER_VECTOR + 1;
        if (starts[step] < ends[step])
            before[step] =
                atomicAdd(&totals[step * SORT_THREADS + threadIdx.x], 1ull << 32 | vectors);
    }
#pragma unroll
    for (int step = 0; step < CURSORS_PER_THREAD; step++) {
        const uint32_t list = (first_bucket + step * SORT_THREADS + threadIdx.x) * partition.tiles;
        if (starts[step] < ends[step])
            partition.segments[list + static_cast<uint32_t>(before[step] >> 32)] = {
                static_cast<uint32_t>(before[step]), tile * TILE_KEYS + starts[step],
                -ends[step] % LOW_BITS_PER_VECTOR};
    }
}

static __device__ void sort_tile(const HistogramJob &job, const Partition &partition, uint32_t tile,
                                 const TileBins &bins, uint2 span, SortSpace &space) {
    const int bits = job.shape.bucket_bits;
    const uint32_t first_bucket = span.x >> bits, buckets = (span.y >> bits) - first_bucket + 1;
    const uint32_t copies = min(WARP, 1 << 31 - __clz(SORT_CURSORS / buckets));
    const uint32_t own = (threadIdx.x & (copies - 1)) - first_bucket * copies;
    // Written unlike the shift below, as ptxas would otherwise keep all 32 addresses and spill.
#pragma unroll
    for (const uint32_t bin : bins)
        atomicAdd(&space.cursors[__umulhi(bin, 1 << (32 - bits)) * copies + own], 1);
    __syncthreads();
    scan_cursors(space);
    list_segments(partition, tile, first_bucket, buckets, copies, space);
#pragma unroll
    for (int from = 0; from < KEYS_PER_THREAD; from += ADDS_IN_FLIGHT) {
        uint32_t positions[ADDS_IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < ADDS_IN_FLIGHT; i++)
            positions[i] = atomicAdd(&space.cursors[(bins[from + i] >> bits) * copies + own], 1);
#pragma unroll
        for (int i = 0; i < ADDS_IN_FLIGHT; i++)
            space.low_bits[swizzled(positions[i])] =
                scrambled_place(bins[from + i] & ((1 << bits) - 1));
    }
    __syncthreads();
    uint4 *sorted = partition.low_bits + tile * SORTED_VECTORS;
#pragma unroll
    for (int step = 0; step < SORTED_VECTORS / SORT_THREADS; step++) {
        const uint32_t i = step * SORT_THREADS + threadIdx.x;
        sorted[i] =
            *reinterpret_cast<const uint4 *>(&space.low_bits[swizzled(i * LOW_BITS_PER_VECTOR)]);
    }
}

// A row that is too rare for the first claims, but in every tile, would queue in the L2 too.
static __device__ void claim_more_rows(const TileBins &bins, uint32_t seed, RowCache &cache) {
    uint32_t missing = ~0u;
#pragma unroll
    for (int i = 2; i < KEYS_PER_THREAD; i += 5)
        missing = cache.holds(bins[i], seed) ? missing : bins[i];
    __syncthreads();
    if (missing != ~0u)
        cache.claim_if_free(missing, seed);
}

// False if the tile must be sorted. The cache must have no rows.
static __device__ bool count_at_once(const HistogramJob &job, const Partition &partition,
                                     uint32_t tile, const TileBins &bins, uint2 span,
                                     SortSpace &space) {
    RowCache &cache = space.cache;
    // Starting on a row keeps the merge's atomics to whole sectors.
    const uint32_t first = span.x / WARP * WARP;
    // Merging many windows is slow, but so is sorting into many buckets.
    if (span.y - first < (partition.buckets > MANY_BUCKETS ? 4 : 1) * WINDOW_BINS) {
        count_windows(job, bins, first, span.y, space);
        return true;
    }
    // A few rows that happen to share a slot part under another seed.
    uint32_t seed = tile;
#pragma unroll 1
    while (__syncthreads_count(cache.claim(pick_bin(bins), seed)) > FEW_CONFLICTS) {
        seed += partition.tiles;
        if (seed >= MOST_SEEDS * partition.tiles || !cache.is_nearly_empty())
            return false;
        __syncthreads();
        cache.forget_rows();
        __syncthreads();
    }
    const int hits = __syncthreads_count(cache.holds(pick_bin(bins, 5), seed));
    if (hits < ENOUGH_HITS)
        return false;
    // More misses would only fill the free slots with rare rows.
    if (hits >= MOST_HITS)
        claim_more_rows(bins, seed, cache);
    cache.clear<SORT_THREADS>();
    __syncthreads();
    cache.count(job, bins, seed);
    __syncthreads();
    cache.flush<SORT_THREADS>(job);
    return true;
}

// By one block. Sees to the keys that are in no tile, and takes the filling off the ignored ones.
template <typename Key>
static __device__ void count_loose_keys(const HistogramJob &job, const Partition &partition) {
    const KeyVectors<Key> input(job);
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < MAX_LOOSE_KEYS; i += SORT_THREADS) {
        const uint32_t bin =
            i < input.loose ? min(bin_of(input.loose_key(i), job.binning), job.binning.bins) : ~0u;
        if (partition.most_stored)
            partition.loose_bins[i] = bin;
        else if (i < input.loose)
            add_to_output(job, bin, 1);
    }
    if (threadIdx.x == 0)
        add_ignored(job, input.count * KEYS_PER_VECTOR<Key> -
                             static_cast<long long>(partition.tiles) * TILE_KEYS);
}

template <typename Key>
static __global__ __launch_bounds__(SORT_THREADS,
                                    2) void histogram_sort(const HistogramJob job,
                                                           const Partition partition) {
    __shared__ SortSpace space;
    if (passed_over(job))
        return;
    let_next_kernel_start();
#pragma unroll 1
    for (uint32_t tile = blockIdx.x; tile < partition.tiles; tile += gridDim.x) {
        TileBins bins;
        load_tile<Key>(job, tile, bins);
#pragma unroll
        for (int i = 0; i < CURSORS_PER_THREAD; i++)
            space.cursors[i * SORT_THREADS + threadIdx.x] = 0;
        space.cache.forget_rows();
        const uint2 span = tile_span(bins, space);
        wait_for_earlier_kernels();
        if (partition.most_stored || !count_at_once(job, partition, tile, bins, span, space))
            sort_tile(job, partition, tile, bins, span, space);
        __syncthreads();
    }
    if (blockIdx.x == 0)
        count_loose_keys<Key>(job, partition);
}

cudaError_t launch_sort(const HistogramJob &job, const Partition &partition) {
    // A block per tile is the fastest, but takes long to launch for nothing.
    const int most = job.choice ? WAVES_IF_SAMPLED * 2 * job.shape.device.sms : INT32_MAX;
    const Shape shape = {min(static_cast<int>(partition.tiles), most), SORT_THREADS};
    return with_key_or_raw(job, [&](auto key) {
        return launch_job(histogram_sort<decltype(key)>, shape, Start::EARLY, job, partition);
    });
}
