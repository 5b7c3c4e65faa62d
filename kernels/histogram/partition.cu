// Two passes over u32 keys. A block first sorts each of its tiles into 32 buckets by the keys' high
// bits, and stores the low 16. It then counts its own tiles one bucket at a time in shared memory.
// As no block waits for another, skewed keys leave the work evenly spread.
#include "kernels/histogram/keys.cuh"

struct SortedTile {
    uint4 low_bits[PARTITION_TILE / 8];
    uint16_t starts[2 * PARTITION_BUCKETS]; // of each bucket, then the end
};

// Equal keys put the lanes' places 512 apart, all in one bank; a vector of padding spreads them.
static constexpr __host__ __device__ uint32_t padded(uint32_t place) {
    return place + place / 512 * 8;
}

struct SortSpace {
    uint32_t cursors[PARTITION_BUCKETS][WARP]; // a lane has its own, so ranking has no conflicts
    uint32_t totals[PARTITION_BUCKETS];
    alignas(16) uint16_t low_bits[padded(PARTITION_TILE)];
};
static_assert(sizeof(SortSpace) <= PARTITION_SORT_BYTES);

constexpr int VECTORS = PARTITION_TILE / 4 / FULL_BLOCK;
constexpr int KEY_BITS = 20; // a key's rank rides in the bits above
constexpr uint32_t ABSENT = ~0u;

static __device__ uint32_t inclusive_scan(uint32_t value) {
    for (int distance = 1; distance < WARP; distance *= 2) {
        const uint32_t lower = __shfl_up_sync(ALL_LANES, value, distance);
        value += threadIdx.x % WARP >= distance ? lower : 0;
    }
    return value;
}

static __device__ void load_tile(const HistogramJob &job, uint32_t tile, uint4 *vectors) {
#pragma unroll
    for (int i = 0; i < VECTORS; i++) {
        const uint32_t place = (tile * VECTORS + i) * FULL_BLOCK + threadIdx.x;
        vectors[i] = place < job.count / 4
                         ? load_vector(static_cast<const uint4 *>(job.keys) + place)
                         : uint4{ABSENT, ABSENT, ABSENT, ABSENT};
    }
}

static __device__ void sort_tile(uint32_t *keys, int slice_bits, SortedTile &sorted) {
    SortSpace &space = *reinterpret_cast<SortSpace *>(shared_bins);
    const int lane = threadIdx.x % WARP;
    const int bucket = threadIdx.x / WARP;
    space.cursors[bucket][lane] = 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 4 * VECTORS; i++)
        if (keys[i] != ABSENT)
            keys[i] |= atomicAdd(&space.cursors[keys[i] >> slice_bits][lane], 1) << KEY_BITS;
    __syncthreads();
    const uint32_t own = space.cursors[bucket][lane];
    const uint32_t within = inclusive_scan(own);
    if (lane == WARP - 1)
        space.totals[bucket] = within;
    __syncthreads();
    const uint32_t start = warp_sum(lane < bucket ? space.totals[lane] : 0);
    space.cursors[bucket][lane] = start + within - own;
    if (lane == WARP - 1)
        sorted.starts[bucket + 1] = start + within;
    if (threadIdx.x == 0)
        sorted.starts[0] = 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 4 * VECTORS; i++) {
        const uint32_t key = keys[i] & ((1 << KEY_BITS) - 1);
        if (keys[i] != ABSENT)
            space.low_bits[padded(space.cursors[key >> slice_bits][lane] + (keys[i] >> KEY_BITS))] =
                key & ((1 << slice_bits) - 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < PARTITION_TILE / 8; i += FULL_BLOCK)
        sorted.low_bits[i] = *reinterpret_cast<const uint4 *>(&space.low_bits[padded(8 * i)]);
}

// By one warp.
static __device__ void count_bucket(const SortedTile &sorted, int bucket) {
    const uint32_t start = sorted.starts[bucket];
    const uint32_t end = sorted.starts[bucket + 1];
#pragma unroll 2
    for (uint32_t i = start / 8 + threadIdx.x % WARP; 8 * i < end; i += WARP) {
        const uint4 vector = sorted.low_bits[i];
#pragma unroll
        for (int place = 0; place < 8; place++)
            if (8 * i + place - start < end - start)
                atomicAdd(&shared_bins[scrambled_place(key_of<uint16_t>(vector, place))], 1);
    }
}

static __host__ __device__ uint32_t tile_count(uint32_t keys) {
    return keys / PARTITION_TILE + 1;
}

static __global__ ONE_BLOCK_AN_SM void histogram_partition(const HistogramJob job) {
    SortedTile *sorted = static_cast<SortedTile *>(job.scratch);
    const uint32_t tiles = tile_count(job.count);
    uint4 ahead[VECTORS];
    load_tile(job, blockIdx.x, ahead);
#pragma unroll 1
    for (uint32_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        uint32_t keys[4 * VECTORS];
#pragma unroll
        for (int i = 0; i < 4 * VECTORS; i++)
            keys[i] = key_of<uint32_t>(ahead[i / 4], i % 4);
        load_tile(job, tile + gridDim.x, ahead);
        sort_tile(keys, __ffs(job.slice_bins) - 1, sorted[tile]);
    }
    if (thread_in_grid() < job.count % 4)
        atomicAdd(&job.counts[static_cast<const uint32_t *>(job.keys)[job.count - 1 - threadIdx.x]],
                  1);

    for (uint32_t bucket = 0; bucket * job.slice_bins < job.bins; bucket++) {
        __syncthreads();
        clear_shared_bins(job);
        for (uint32_t tile = blockIdx.x + threadIdx.x / WARP * gridDim.x; tile < tiles;
             tile += FULL_BLOCK / WARP * gridDim.x)
            count_bucket(sorted[tile], bucket);
        __syncthreads();
        merge_bins(job, bucket * job.slice_bins, job.slice_bins,
                   [](uint32_t bin) { return shared_bins[scrambled_place(bin)]; });
    }
}

size_t histogram_partition_scratch(uint32_t count) {
    return tile_count(count) * sizeof(SortedTile);
}

cudaError_t histogram_partition_launch(const HistogramJob *job) {
    return clear_and_launch(histogram_partition, *job);
}
