// The last kernel of a partition. The buckets' work is laid end to end and cut into equal parts,
// one for each block, so skewed keys keep every SM busy and each bucket is merged only a few times.
// Even buckets are not cut.
#include "kernels/histogram/weighted/adder.cuh"
#include "kernels/histogram/weighted/sorted.cuh"

// The vectors of a bucket from number `from` up to `to`.
struct Part {
    uint32_t bucket, from, to;
};

// A warp's way through the vectors of a bucket, which are numbered end to end.
template <typename Bits> struct VectorReader {
    SegmentList list;
    uint32_t end, next;
    // The lanes have 32 segments in a row, and the first of them holds vector `next`.
    uint32_t number, segment_end;
    uint32_t shift; // from a vector's number to its index in the planes
    uint4 parts[PLANES<Bits>];

    __device__ VectorReader(const WeightedPass &pass, const Sorted &sorted, Part part)
        : list{sorted.segments + part.bucket * sorted.tiles,
               pass.sorting.header->totals[part.bucket]} {
        start(sorted, part);
    }

    __device__ void skip_segments(uint32_t lanes) {
        number += __popc(lanes);
        const Segment segment = list.segments[min(number, list.total.segments - 1)];
        segment_end = list.vectors_before(number + 1);
        shift = segment.first_key / ITEMS_PER_VECTOR - segment.vectors_before;
    }

    __device__ void start(const Sorted &sorted, Part part) {
        const uint32_t per_warp = (part.to - part.from + FULL_BLOCK - 1) / FULL_BLOCK * WARP;
        next = part.from + threadIdx.x / WARP * per_warp;
        end = min(next + per_warp, part.to);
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

// By the whole block. Adds what is left to read for the block's own places to their slots.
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

// By the whole block. Sets up the slots for the places of one of a bucket's slices.
template <typename Bits>
static __device__ void start_slice(const WeightedPass &pass, const Sorted &sorted, Places own,
                                   uint32_t slices, Window window, uint32_t most_copies) {
    start_slots(pass, {sorted.channel, 0, slices * sorted.buckets, 0, 1, own.first, own}, false);
    if (threadIdx.x == 0) {
        lay_out_slots(pass, window, weight_format(sizeof(Bits)), most_copies);
        block_steps = steps_of<Bits>(block_slots);
    }
    __syncthreads();
}

// By the whole block. Adds the part's vectors to the totals.
template <typename Bits>
static __device__ void sum_part(const WeightedPass &pass, const Sorted &sorted, Part part) {
    VectorReader<Bits> reader(pass, sorted, part);
    // A vector's first item is never filling.
    Bits sample;
    memcpy(&sample, &reader.parts[1], sizeof sample);
    Window window;
    const uint32_t slices = slice_bucket(pass, sample, window);
    const uint32_t first_place =
        pass.totals.first_bin + part.bucket * kept_bins(&pass, sorted.buckets);
    const uint32_t bins = kept_bins(&pass, slices * sorted.buckets);
#pragma unroll 1
    for (uint32_t slice = 0; slice < slices; slice++) {
        if (slice) {
            __syncthreads();
            reader.start(sorted, part);
        }
        start_slice<Bits>(pass, sorted, {first_place + slice * bins, bins}, slices, window, WARP);
        sum_vectors(sorted, reader, first_place);
        merge_slots();
    }
}

// By the whole block. Writes the sums of a whole bucket, which the window holds.
template <typename Bits>
static __device__ void round_bucket(const WeightedPass &pass, const Sorted &sorted, Part part,
                                    Window window) {
    VectorReader<Bits> reader(pass, sorted, part);
    const uint32_t bins = kept_bins(&pass, sorted.buckets);
    start_slice<Bits>(pass, sorted, {part.bucket * bins, bins}, 1, window, 1);
    sum_vectors(sorted, reader, part.bucket * bins);
    round_slots(pass.sums + sorted.channel * pass.sums_stride);
}

// By the whole block, with a barrier. The part that starts at the cost `point`, which it moves on.
static __device__ Part take_part(const SortingHeader *header, uint32_t &point, uint32_t end) {
    const uint32_t *before = header->cost_before;
    const uint32_t bucket = __syncthreads_count(before[threadIdx.x] <= point) - 1;
    const uint32_t start = before[bucket] + EDGE_COST;
    const BucketTotal total = header->totals[bucket];
    const auto vectors_before = [=](uint32_t at) -> uint32_t {
        return uint64_t{min(max(at, start) - start, cost_of(total))} * total.vectors /
               cost_of(total);
    };
    const Part part = {bucket, vectors_before(point), vectors_before(end)};
    point = before[bucket + 1];
    return part;
}

// By the whole block, with a barrier. The same where `point` is the number of a whole bucket.
static __device__ Part take_bucket(const SortingHeader *header, uint32_t &point) {
    const Part part = {point, 0, header->totals[point].vectors};
    point += gridDim.x;
    __syncthreads();
    return part;
}

template <typename Bits>
static __global__ ONE_BLOCK_PER_SM void
weighted_buckets(const HistogramJob, const WeightedPass pass, const Sorted sorted) {
    SortingHeader *header = pass.sorting.header;
    let_next_kernel_start();
    wait_for_earlier_kernels();
    if (all_is_exchanged(&pass))
        return;
    const Window rounded = header->rounded[sorted.channel];
    if (rounded.words) {
#pragma unroll 1
        for (uint32_t point = blockIdx.x; point < sorted.buckets;)
            round_bucket<Bits>(pass, sorted, take_bucket(header, point), rounded);
    } else {
        const bool whole = header->is_even;
        const uint32_t all = header->cost_before[sorted.buckets], size = all / gridDim.x + 1;
        const uint32_t end = whole ? sorted.buckets : min((blockIdx.x + 1) * size, all);
#pragma unroll 1
        for (uint32_t point = blockIdx.x * (whole ? 1 : size); point < end;) {
            // Their barriers keep the last bucket's slots until all have merged them.
            const Part part = whole ? take_bucket(header, point) : take_part(header, point, end);
            if (part.from < part.to)
                sum_part<Bits>(pass, sorted, part);
        }
    }
    // Every block of the kernel before read these, so it could not change them.
    if (blockIdx.x == gridDim.x - 1) {
        header->growing[threadIdx.x] = {};
        if (threadIdx.x == 0)
            pass.totals.used[sorted.channel] |=
                reached_limbs(header->exponents[sorted.channel], weight_format(sizeof(Bits)));
    }
}

cudaError_t weighted_buckets_launch(const HistogramJob *job, const WeightedPass *pass,
                                    uint32_t channel) {
    return launch_job(pass->weight_bytes == 4 ? weighted_buckets<uint32_t>
                                              : weighted_buckets<uint64_t>,
                      {job->shape.device.sms, FULL_BLOCK, pass->shared_bytes}, Start::EARLY, *job,
                      *pass, Sorted(*job, *pass, channel));
}
