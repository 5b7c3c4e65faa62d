// The second kernel of a partition. The buckets' work is laid end to end and cut into equal parts,
// one per block, so skewed keys keep every SM busy and each bucket is merged only a few times.
#include "kernels/histogram/partition.cuh"

#include <numeric>

// In keys counted: looking at a tile, starting on its part of a bucket, and merging a bin.
constexpr uint32_t TILE_COST = 32, START_COST = 32, BIN_COST = 3;
// A group has enough threads to take a usual segment in one round, with a load to spare.
constexpr int LOADS_PER_ROUND = 6;
// A block that would get less of a bucket than this leaves it to its neighbour, as starting on
// another bucket costs more.
constexpr uint32_t SLIVER_COST = 1 << 15;
// Groups grow past a warp only while each has so few segments that they may finish far apart, and
// so few places that looking at them all is cheap.
constexpr uint32_t FEW_SEGMENTS = 96, FEW_PLACES = 512;
// Fewer and longer runs of tiles would leave the blocks of a changing input with uneven work.
constexpr uint32_t FEWEST_RUNS = 256;

static __device__ uint32_t bucket_cost(const HistogramJob &job, const Partition &partition,
                                       uint32_t bucket) {
    const BucketTotal total = bucket < partition.buckets ? partition.totals[bucket] : BucketTotal{};
    const uint32_t fixed = partition.tiles * TILE_COST + (BIN_COST << job.shape.bucket_bits);
    return total.keys ? total.keys + total.tiles * START_COST + fixed : 0;
}

// The vectors at either end hold keys of other buckets too.
static __device__ void count_vector(uint4 vector, uint32_t offset, uint32_t length,
                                    uint32_t spare) {
#pragma unroll
    for (int i = 0; i < LOW_BITS_PER_VECTOR; i++)
        atomicAdd(&shared_bins[offset + i < length ? key_of<uint16_t>(vector, i) : spare], 1);
}

// A bucket's keys within one tile.
struct Segment {
    uint32_t place;
    uint32_t start : 16, end : 16;

    __device__ Segment of_lane(int lane) const {
        const uint32_t bounds = __shfl_sync(ALL_LANES, uint32_t{end} << 16 | start, lane);
        return {__shfl_sync(ALL_LANES, place, lane), bounds & 0xffff, bounds >> 16};
    }

    __device__ uint32_t first_vector() const {
        return start / LOW_BITS_PER_VECTOR;
    }

    __device__ uint32_t end_vector() const {
        return start < end ? (end + LOW_BITS_PER_VECTOR - 1) / LOW_BITS_PER_VECTOR : 0;
    }
};

// The segment of one bucket at each place up to `end`.
struct Segments {
    const Partition &partition;
    uint32_t bucket, end, spare;

    __device__ Segment at(uint32_t place) const {
        const uint16_t *starts = partition.starts + place * (partition.buckets + 1) + bucket;
        return place < end ? Segment{place, __ldg(starts), __ldg(starts + 1)} : Segment{};
    }

    // Counts up to LOADS_PER_ROUND of the segment's vectors, from `first` and `step` apart.
    __device__ void count_round(Segment segment, uint32_t first, uint32_t step) const {
        const uint4 *vectors = partition.low_bits + segment.place * SORTED_VECTORS;
        uint4 batch[LOADS_PER_ROUND] = {};
#pragma unroll
        for (int i = 0; i < LOADS_PER_ROUND; i++)
            if (first + i * step < segment.end_vector())
                batch[i] = load_vector(vectors + first + i * step);
#pragma unroll
        for (int i = 0; i < LOADS_PER_ROUND; i++)
            if (first + i * step < segment.end_vector())
                count_vector(batch[i], (first + i * step) * LOW_BITS_PER_VECTOR - segment.start,
                             segment.end - segment.start, spare);
    }

    // Groups of whole warps take the segments that their lanes offer in turn, but for the first
    // `done` vectors of each.
    __device__ void count_together(Segment own, bool offers, uint32_t done,
                                   uint32_t threads) const {
        uint32_t left =
            __ballot_sync(ALL_LANES, offers && own.first_vector() + done < own.end_vector());
#pragma unroll 1
        for (; left; left &= left - 1) {
            const int owner = __ffs(left) - 1;
            const Segment segment = own.of_lane(owner);
#pragma unroll 1
            for (uint32_t at = segment.first_vector() + done; at < segment.end_vector();
                 at += LOADS_PER_ROUND * threads)
                count_round(segment, at + (threadIdx.x & (threads - 1)), threads);
        }
    }

    // Each group of `threads` threads takes a segment at a time. `threads` is a power of two.
    __device__ void count_from(uint32_t first, uint32_t threads) const {
        const int bits = __ffs(threads) - 1;
        const uint32_t groups = FULL_BLOCK >> bits, rank = threadIdx.x & (threads - 1);
        uint32_t place = first + (threadIdx.x >> bits);
        if (threads >= WARP) {
#pragma unroll 1
            for (; place < end; place += WARP * groups)
                count_together(at(place + threadIdx.x % WARP * groups), true, 0, threads);
            return;
        }
        Segment next = at(place);
#pragma unroll 1
        for (; __any_sync(ALL_LANES, place < end); place += groups) {
            const Segment own = next;
            next = at(place + groups);
            count_round(own, own.first_vector() + rank, threads);
            count_together(own, rank == 0, LOADS_PER_ROUND * threads, WARP);
        }
    }
};

static __device__ uint32_t group_threads(BucketTotal total, uint32_t places, uint32_t tiles) {
    const uint32_t vectors = total.keys / total.tiles / LOW_BITS_PER_VECTOR;
    const uint32_t segments = places * __fdividef(total.tiles, tiles);
    uint32_t threads = 2;
    while (threads < FULL_BLOCK && threads * (LOADS_PER_ROUND - 1) < vectors &&
           (threads < WARP || (segments * threads < FEW_SEGMENTS * FULL_BLOCK &&
                               places * threads < FEW_PLACES * FULL_BLOCK)))
        threads *= 2;
    return threads;
}

// The shared bins must be clear.
static __device__ void count_bucket(const HistogramJob &job, const Partition &partition,
                                    uint32_t bucket, uint32_t first, uint32_t end) {
    const int bits = job.shape.bucket_bits;
    const BucketTotal total = partition.totals[bucket];
    const uint32_t threads = group_threads(total, end - first, partition.tiles);
    Segments{partition, bucket, end, spare_bin(1 << bits)}.count_from(first, threads);
    __syncthreads();
    merge_bins(job, bucket << bits, min(1u << bits, job.binning.bins + 1 - (bucket << bits)),
               [](uint32_t bin) { return shared_bins[scrambled_place(bin)]; });
}

// From sm_80 on this is one instruction. With shuffles, the kernel runs out of registers on sm_120.
static __device__ uint32_t uniform_sum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    return warp_sum(value);
#endif
}

static __device__ uint32_t total_cost(const HistogramJob &job, const Partition &partition) {
    uint32_t total = 0;
    for (uint32_t bucket = threadIdx.x % WARP; bucket < partition.buckets; bucket += WARP)
        total += bucket_cost(job, partition, bucket);
    return uniform_sum(total);
}

// Moves `bucket` on to the first whose work ends after `point`, and `start` to where that begins.
static __device__ void find_bucket(const HistogramJob &job, const Partition &partition,
                                   uint32_t point, uint32_t &bucket, uint32_t &start) {
    for (int skipped = WARP; skipped == WARP && bucket < partition.buckets; bucket += skipped) {
        const uint32_t cost = bucket_cost(job, partition, bucket + threadIdx.x % WARP);
        const bool is_before = start + warp_inclusive_scan(cost) <= point;
        skipped = __popc(__ballot_sync(ALL_LANES, is_before));
        start += uniform_sum(is_before ? cost : 0);
    }
}

// The place that lies `point` into a bucket's cost. It never falls as `point` rises.
static __device__ uint32_t place_at(const Partition &partition, uint32_t point, uint32_t cost,
                                    uint32_t share) {
    const uint32_t sliver = min(min(share, cost) / 2, SLIVER_COST);
    if (cost - point <= sliver)
        return partition.tiles;
    const uint32_t place = __fmaf_rn(point, __fdividef(partition.tiles, cost), 0.5f);
    return point < sliver ? 0 : min(place, partition.tiles);
}

// Every warp works out the same shares, which saves a barrier.
static __global__ ONE_BLOCK_PER_SM void histogram_buckets(const HistogramJob job,
                                                          const Partition partition) {
    clear_shared(shared_bins, job.shape.shared_bytes);
    bool is_clear = true;
    wait_for_earlier_kernels();
    const uint32_t total = total_cost(job, partition), share = total / gridDim.x + 1;
    const uint32_t to = min((blockIdx.x + 1) * share, total);
    uint32_t bucket = 0, start = 0;
#pragma unroll 1
    for (uint32_t from = blockIdx.x * share; from < to;) {
        find_bucket(job, partition, from, bucket, start);
        const uint32_t cost = bucket_cost(job, partition, bucket);
        const uint32_t first = place_at(partition, from - start, cost, share);
        from = min(start + cost, to);
        const uint32_t end = place_at(partition, from - start, cost, share);
        if (first == end)
            continue;
        if (!is_clear) {
            __syncthreads();
            clear_shared(shared_bins, job.shape.shared_bytes);
        }
        count_bucket(job, partition, bucket, first, end);
        is_clear = false;
    }
}

static Partition lay_out(const HistogramJob &job) {
    PartitionHeader *header = partition_header(&job);
    Partition partition = {};
    partition.buckets = (job.binning.bins >> job.shape.bucket_bits) + 1;
    partition.tiles = tile_count(job);
    while (partition.tiles >> partition.run_bits >= 2 * FEWEST_RUNS)
        partition.run_bits++;
    partition.runs = partition.tiles >> partition.run_bits;
    partition.run_step = uint64_t{partition.runs} * HASH_FACTOR >> 32;
    while (std::gcd(partition.run_step, partition.runs) != 1)
        partition.run_step++;
    partition.totals = header->totals;
    partition.low_bits = reinterpret_cast<uint4 *>(header + 1);
    partition.starts =
        reinterpret_cast<uint16_t *>(partition.low_bits + partition.tiles * SORTED_VECTORS);
    return partition;
}

cudaError_t histogram_partition_clear_launch(const HistogramJob *job) {
    const Partition partition = lay_out(*job);
    return histogram_clear_launch(job, &partition.totals->keys, 2 * partition.buckets);
}

// With a sample, the clearing is already queued. If the sort does not run, the totals stay 0.
cudaError_t histogram_partition_launch(const HistogramJob *job) {
    const Partition partition = lay_out(*job);
    cudaError_t status = job->choice ? cudaSuccess : histogram_partition_clear_launch(job);
    if (status == cudaSuccess)
        status = launch_sort(*job, partition);
    return status != cudaSuccess
               ? status
               : launch_job(histogram_buckets,
                            {job->shape.blocks, FULL_BLOCK, job->shape.shared_bytes}, Start::EARLY,
                            *job, partition);
}
