// The rest of a partition. The buckets' work is laid end to end and cut into equal parts, one for
// each block, so skewed keys keep every SM busy and each bucket is merged only a few times.
#include "kernels/histogram/weighted/adder.cuh"
#include "kernels/histogram/weighted/sorted.cuh"

// Costs are counted in vectors. A bucket has this much on either side for clearing and merging its
// slots, so a part that ends near a bucket's end leaves no sliver of it.
constexpr uint32_t EDGE_COST = 2048;
// A short segment wastes most of the lines that it loads.
constexpr uint32_t SEGMENT_COST = 3;

static __device__ uint32_t cost_of(BucketTotal total) {
    return total.vectors + SEGMENT_COST * total.segments;
}

// The sort has seen every weight, so only the limbs that they can reach need clearing.
static __global__ ONE_BLOCK_PER_SM void
weighted_prepare(const HistogramJob, const WeightedPass pass, const Sorted sorted) {
    SortingHeader *header = pass.sorting.header;
    let_next_kernel_start();
    wait_for_earlier_kernels();
    if (blockIdx.x == 0) {
        const BucketTotal total = header->totals[threadIdx.x] = header->growing[threadIdx.x];
        header->growing[threadIdx.x] = {};
        header->cost_before[threadIdx.x] =
            sum_before(total.vectors ? cost_of(total) + 2 * EDGE_COST : 0);
    }
    const ChannelTotals totals = ChannelTotals::of(pass.totals, sorted.channel);
    const uint32_t used = pass.totals.used[sorted.channel];
    const LimbRange ready = limbs_of(used, pass.totals);
    const LimbRange all = limbs_of(used | header->reached_limbs[sorted.channel], pass.totals);
#pragma unroll 1
    for (int limb = all.begin; limb < all.end; limb++)
        if (limb < ready.begin || limb >= ready.end)
            clear_cells(totals.limb(0, limb), totals.bins);
}

// A warp's way through the vectors of a bucket, which are numbered end to end.
template <typename Bits> struct VectorReader {
    SegmentList list;
    uint32_t end, next;
    // The lanes have 32 segments in a row, and the first of them holds vector `next`.
    uint32_t number, segment_end;
    Segment segment;
    uint4 parts[PLANES<Bits>];

    __device__ void skip_segments(uint32_t lanes) {
        number += __popc(lanes);
        segment = list.at(number);
        segment_end = list.vectors_before(number + 1);
    }

    __device__ void start(const Sorted &sorted, uint32_t first) {
        next = first;
        if (next >= end)
            return;
        number = list.find(next) + threadIdx.x % WARP;
        skip_segments(__ballot_sync(ALL_LANES, list.vectors_before(number + 1) <= next));
        load(sorted);
    }

    // A vector for each lane.
    __device__ void load(const Sorted &sorted) {
        const uint32_t lane = threadIdx.x % WARP;
        // A bit for each lane whose vector ends a segment. The shift gives 0 from 32 on.
        const uint32_t ends = warp_or(__funnelshift_lc(0, 1, segment_end - 1 - next));
        const uint32_t shift = segment.first_key / ITEMS_PER_VECTOR - segment.vectors_before;
        const uint32_t vector =
            next + lane + __shfl_sync(ALL_LANES, shift, __popc(ends & ((1U << lane) - 1)));
#pragma unroll
        for (int plane = 0; plane < PLANES<Bits>; plane++) {
            const uint32_t nothing = plane ? 0 : FILLING << 16 | FILLING;
            parts[plane] = next + lane < end ? sorted.planes[plane * sorted.plane_vectors + vector]
                                             : uint4{nothing, nothing, nothing, nothing};
        }
        skip_segments(ends);
    }
};

// By the whole block. Adds what is left to read for the block's own places to the totals.
template <typename Bits>
static __device__ void sum_vectors(const Sorted &sorted, VectorReader<Bits> &reader,
                                   uint32_t first_place) {
    const LaneSlots lane(block_slots, 0, 1);
    HotKeys hot;
    while (reader.next < reader.end) {
        uint32_t places[ITEMS_PER_VECTOR];
        Bits weights[ITEMS_PER_VECTOR];
        memcpy(weights, &reader.parts[1], sizeof weights);
#pragma unroll
        for (int i = 0; i < ITEMS_PER_VECTOR; i++)
            places[i] = first_place + key_of<uint16_t>(reader.parts[0], i);
        if (block_slots.copies < block_slots.hot_slots)
            hot.update(places, reader.next / WARP);
        // Beside the reader, the registers have room to add only half of the doubles at once.
        constexpr int at_once = ITEMS_PER_VECTOR * sizeof(uint32_t) / sizeof(Bits);
#pragma unroll
        for (int i = 0; i < ITEMS_PER_VECTOR; i += at_once)
            Adder<Bits>{block_steps, lane, hot}.template add<at_once>(places + i, weights + i);
        reader.next += WARP;
        if (reader.next >= reader.end)
            break;
        reader.load(sorted);
    }
    hot.finish();
    __syncthreads();
    merge_slots();
}

// Weights of many sizes need a wide window. The bucket is then cut into slices, and read for each.
template <typename Bits>
static __device__ uint32_t slice_bucket(const WeightedPass &pass, Bits sample, Window &window) {
    constexpr uint32_t most_slices = 4, most_misses = FULL_BLOCK / 32;
    const WeightFormat format = weight_format(sizeof sample);
    const uint32_t exponent = usable_exponent(sample);
#pragma unroll 1
    for (uint32_t slices = 1;; slices++) {
        window = choose_window(sample, most_words(pass, pass.least_slices * slices, format));
        const bool misses =
            exponent && exponent - window.least_exponent >= window_span(window.words, format);
        if (__syncthreads_count(misses) <= most_misses || slices == most_slices)
            return slices;
    }
}

// By the whole block. Adds the bucket's vectors from number `from` up to `to` to the totals.
template <typename Bits>
static __device__ void sum_bucket(const WeightedPass &pass, const Sorted &sorted, uint32_t bucket,
                                  uint32_t from, uint32_t to) {
    const uint32_t per_warp = (to - from + FULL_BLOCK - 1) / FULL_BLOCK * WARP;
    const uint32_t first = from + threadIdx.x / WARP * per_warp;
    VectorReader<Bits> reader = {
        {sorted.segments + bucket * sorted.tiles, pass.sorting.header->totals[bucket]},
        min(first + per_warp, to)};
    reader.start(sorted, first);
    // A vector's first item is never filling.
    Bits sample;
    memcpy(&sample, &reader.parts[1], sizeof sample);
    Window window;
    const uint32_t slices = slice_bucket(pass, sample, window), of_all = slices * sorted.buckets;
    const uint32_t first_place = pass.totals.first_bin + bucket * kept_bins(&pass, sorted.buckets);
    const uint32_t bins = kept_bins(&pass, of_all);
#pragma unroll 1
    for (uint32_t slice = 0; slice < slices; slice++) {
        if (slice) {
            __syncthreads();
            reader.start(sorted, first);
        }
        const Places own = {first_place + slice * bins, bins};
        start_slots(pass, {sorted.channel, 0, of_all, 0, 1, own.first, own}, false);
        if (threadIdx.x == 0) {
            lay_out_slots(pass, window, weight_format(sizeof sample));
            block_steps = steps_of<Bits>(block_slots);
        }
        __syncthreads();
        sum_vectors(sorted, reader, first_place);
    }
}

template <typename Bits>
static __global__ ONE_BLOCK_PER_SM void
weighted_buckets(const HistogramJob, const WeightedPass pass, const Sorted sorted) {
    const SortingHeader *header = pass.sorting.header;
    const uint32_t *before = header->cost_before;
    let_next_kernel_start();
    wait_for_earlier_kernels();
    if (thread_in_grid() == 0)
        pass.totals.used[sorted.channel] |= header->reached_limbs[sorted.channel];
    const uint32_t all = before[sorted.buckets], size = all / gridDim.x + 1;
    const uint32_t end = min((blockIdx.x + 1) * size, all);
#pragma unroll 1
    for (uint32_t point = blockIdx.x * size; point < end;) {
        // This barrier also keeps the last bucket's slots until all have merged them.
        const uint32_t bucket = __syncthreads_count(before[threadIdx.x] <= point) - 1;
        const uint32_t start = before[bucket] + EDGE_COST;
        const BucketTotal total = header->totals[bucket];
        const auto vectors_before = [=](uint32_t at) -> uint32_t {
            return uint64_t{min(max(at, start) - start, cost_of(total))} * total.vectors /
                   cost_of(total);
        };
        const uint32_t from = vectors_before(point), to = vectors_before(end);
        if (from < to)
            sum_bucket<Bits>(pass, sorted, bucket, from, to);
        point = before[bucket + 1];
    }
}

cudaError_t weighted_buckets_launch(const HistogramJob *job, const WeightedPass *pass,
                                    uint32_t channel) {
    const Sorted sorted(*job, *pass, channel);
    const int blocks = job->shape.device.sms;
    const cudaError_t status =
        launch_job(weighted_prepare, {blocks, FULL_BLOCK}, Start::EARLY, *job, *pass, sorted);
    return status != cudaSuccess ? status
                                 : launch_job(pass->weight_bytes == 4 ? weighted_buckets<uint32_t>
                                                                      : weighted_buckets<uint64_t>,
                                              {blocks, FULL_BLOCK, pass->shared_bytes},
                                              Start::EARLY, *job, *pass, sorted);
}
