// The last kernel of a partition. The buckets' work is laid end to end and cut into equal parts,
// one per block, so skewed keys keep every SM busy and each bucket is merged only a few times.
#include "kernels/histogram/segments.cuh"

// In vectors counted: starting on a segment, and merging a vector's worth of bins.
constexpr uint32_t SEGMENT_COST = 5, MERGE_COST = 3;
// A block that would get less of a bucket than this leaves it to its neighbour, as starting on
// another bucket costs more.
constexpr uint32_t SLIVER_COST = 1 << 12;

// A block that moves on to a bucket first waits for its slowest warp, which takes about a twentieth
// of its time. So a bucket's cost starts with a stretch that has no vectors.
static __device__ uint32_t change_cost(const HistogramJob &job) {
    return static_cast<uint32_t>(job.count) / TILE_KEYS;
}

static __device__ BucketTotal total_of(const Partition &partition, uint32_t bucket) {
    return bucket < partition.buckets ? partition.totals[bucket] : BucketTotal{};
}

static __device__ uint32_t bucket_cost(const HistogramJob &job, const Partition &partition,
                                       BucketTotal total) {
    const uint32_t merge = (MERGE_COST << job.shape.bucket_bits) / LOW_BITS_PER_VECTOR;
    return total.vectors > partition.most_stored
               ? change_cost(job) + total.vectors + total.segments * SEGMENT_COST + merge
               : 0;
}

// The shared bins must be clear.
static __device__ void count_bucket(const HistogramJob &job, const Partition &partition,
                                    uint32_t bucket, uint32_t first, uint32_t end) {
    const int bits = job.shape.bucket_bits;
    count_segments(job, partition, bucket, first, end);
    __syncthreads();
    merge_scrambled(job, bucket << bits, 1 << bits, shared_bins);
}

// The vector that lies `point` into a bucket's cost. It never falls as `point` rises.
static __device__ uint32_t vector_at(const HistogramJob &job, uint32_t vectors, uint32_t point,
                                     uint32_t cost, uint32_t share) {
    point -= min(point, change_cost(job));
    cost -= change_cost(job);
    const uint32_t sliver = min(min(share, cost) / 2, SLIVER_COST);
    if (cost - point <= sliver)
        return vectors;
    const uint32_t vector = __fmul_rn(point, __fdividef(vectors, cost));
    return point < sliver ? 0 : min(vector, vectors);
}

// A block's part of the work. The buckets between its first and its last are all its own.
struct Share {
    uint32_t first_bucket, first_vector, last_bucket, end_vector;
};

// Each thread looks at a few buckets, and those in which the share starts and ends say so.
static __device__ Share find_share(const HistogramJob &job, const Partition &partition) {
    constexpr int own_buckets = (SORT_CURSORS + FULL_BLOCK - 1) / FULL_BLOCK;
    __shared__ uint32_t sums[WARP];
    __shared__ Share share;
    const uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    const uint32_t first = threadIdx.x * own_buckets;
    const bool has_buckets = warp * WARP * own_buckets < partition.buckets;
    BucketTotal totals[own_buckets] = {};
    uint32_t sum = 0, within_warp = 0;
    if (has_buckets) {
        for (int i = 0; i < own_buckets; i++) {
            totals[i] = total_of(partition, first + i);
            sum += bucket_cost(job, partition, totals[i]);
        }
        within_warp = warp_inclusive_scan(sum);
    }
    if (lane == WARP - 1)
        sums[warp] = within_warp;
    if (threadIdx.x == 0)
        share = {partition.buckets};
    __syncthreads();
    if (has_buckets) {
        const uint32_t all = warp_add(sums[lane]), size = all / gridDim.x + 1;
        const uint32_t from = blockIdx.x * size, to = min(from + size, all);
        uint32_t start = warp_add(lane < warp ? sums[lane] : 0) + within_warp - sum;
        for (int i = 0; i < own_buckets; i++) {
            const uint32_t cost = bucket_cost(job, partition, totals[i]);
            if (from - start < cost) {
                share.first_bucket = first + i;
                share.first_vector = vector_at(job, totals[i].vectors, from - start, cost, size);
            }
            if (to - 1 - start < cost) {
                share.last_bucket = first + i;
                share.end_vector = vector_at(job, totals[i].vectors, to - start, cost, size);
            }
            start += cost;
        }
    }
    __syncthreads();
    return share;
}

// The first bucket from `bucket` on that has work, or one past `last`.
static __device__ uint32_t next_with_work(const Partition &partition, uint32_t bucket,
                                          uint32_t last) {
    for (; bucket <= last; bucket += WARP) {
        const BucketTotal total = total_of(partition, bucket + threadIdx.x % WARP);
        if (const uint32_t found = __ballot_sync(ALL_LANES, total.vectors > partition.most_stored))
            return bucket + __ffs(found) - 1;
    }
    return bucket;
}

static __global__ ONE_BLOCK_PER_SM void histogram_buckets(const HistogramJob job,
                                                          const Partition partition) {
    clear_shared(shared_bins, job.shape.shared_bytes);
    bool is_clear = true;
    wait_for_earlier_kernels();
    const Share share = find_share(job, partition);
#pragma unroll 1
    for (uint32_t bucket = share.first_bucket; bucket <= share.last_bucket;
         bucket = next_with_work(partition, bucket + 1, share.last_bucket)) {
        const uint32_t first = bucket == share.first_bucket ? share.first_vector : 0;
        const uint32_t end =
            bucket == share.last_bucket ? share.end_vector : partition.totals[bucket].vectors;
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
    partition.most_stored = job.choice ? 0 : job.shape.most_stored;
    partition.totals = header->totals;
    partition.loose_bins = header->loose_bins;
    partition.low_bits = reinterpret_cast<uint4 *>(header + 1);
    partition.segments =
        reinterpret_cast<Segment *>(partition.low_bits + partition.tiles * SORTED_VECTORS);
    return partition;
}

static cudaError_t launch_clear(HistogramJob job, const Partition &partition) {
    if (partition.most_stored)
        job.binning.all_counts = 0;
    return histogram_clear_launch(&job, &partition.totals->vectors, 2 * partition.buckets);
}

// With a sample, the clearing is already queued. If the sort does not run, the totals stay 0.
cudaError_t histogram_partition_launch(const HistogramJob *job) {
    const Partition partition = lay_out(*job);
    cudaError_t status = job->choice ? cudaSuccess : launch_clear(*job, partition);
    if (status == cudaSuccess)
        status = launch_sort(*job, partition);
    if (status == cudaSuccess && partition.most_stored)
        status = launch_store(*job, partition);
    return status != cudaSuccess
               ? status
               : launch_job(histogram_buckets,
                            {job->shape.blocks, FULL_BLOCK, job->shape.shared_bytes}, Start::EARLY,
                            *job, partition);
}
