// The first kernel of a partition. A block sorts one tile of items by bucket, and adds each
// bucket's segment of it to that bucket's list.
#include "kernels/histogram/weighted/adder.cuh"
#include "kernels/histogram/weighted/sorted.cuh"

// A tile in shared memory: its planes, then the cursors.
template <typename Bits> struct Tile {
    uint32_t vectors;

    // Equal keys put a bucket's cursors in one bank, so the vectors of a row change places.
    __device__ uint4 *part(uint32_t plane, uint32_t vector) const {
        return reinterpret_cast<uint4 *>(shared_bins) + plane * vectors +
               (vector ^ (vector / 8 * HASH_FACTOR >> 29));
    }

    __device__ void put(uint32_t position, uint16_t place, Bits weight) const {
        constexpr uint32_t run = sizeof(uint4) / sizeof weight;
        const uint32_t vector = position / ITEMS_PER_VECTOR, item = position % ITEMS_PER_VECTOR;
        reinterpret_cast<uint16_t *>(part(0, vector))[item] = place;
        reinterpret_cast<Bits *>(part(1 + item / run, vector))[item % run] = weight;
    }

    __device__ uint32_t *cursors(uint32_t bucket) const {
        return shared_bins + PLANES<Bits> * vectors * 4 + bucket * CURSORS_PER_BUCKET;
    }
};

// Turns the cursors' counts into positions, and gives each thread those of its own bucket.
template <typename Bits> static __device__ ItemRange place_buckets(Tile<Bits> tile, uint32_t last) {
    struct __align__(16) Cursors {
        uint32_t at[CURSORS_PER_BUCKET];
    };
    __shared__ uint32_t sums[WARP];
    Cursors *own = reinterpret_cast<Cursors *>(tile.cursors(threadIdx.x));
    Cursors cursors = threadIdx.x <= last ? *own : Cursors{};
    uint32_t items = 0;
#pragma unroll
    for (uint32_t &cursor : cursors.at) {
        items += cursor;
        cursor = items - cursor;
    }
    const uint32_t begin = sum_before(items + -items % ITEMS_PER_VECTOR, sums);
#pragma unroll
    for (uint32_t &cursor : cursors.at)
        cursor += begin;
    if (threadIdx.x <= last)
        *own = cursors;
    __syncthreads();
    return {begin, begin + items};
}

// The range of a thread's weights. Zeros wrap around out of `below_least`, and specials out of
// `above_finite`.
template <typename Bits> struct Sizes {
    static constexpr int SHIFT = HEIGHT_SHIFT<Bits>;
    uint32_t below_least = ~0U, above_finite = 0, most = 0;

    __device__ void take(Bits weight) {
        const bool has_low_bits = sizeof weight == 8 && static_cast<uint32_t>(weight);
        const uint32_t size = 2 * highest_word(weight) + has_low_bits;
        below_least = min(below_least, size - 1);
        above_finite = max(above_finite, size + (1 << SHIFT));
        most = max(most, size);
    }

    __device__ Exponents of_warp() const {
        return {~warp_min(below_least) >> SHIFT, warp_max(above_finite) >> SHIFT,
                warp_max(most) >> SHIFT};
    }
};

static __device__ void extend(Exponents &all, Exponents part) {
    atomicMax(&all.below_special, part.below_special);
    atomicMax(&all.finite_end, part.finite_end);
    atomicMax(&all.greatest, part.greatest);
}

// A bucket has `bins` bins, and `per_bucket` is 2^36 over that, as a division would be slow.
template <typename Bits, typename Batch>
static __global__ ONE_BLOCK_PER_SM void weighted_sort(const HistogramJob job,
                                                      const WeightedPass pass, const Sorted sorted,
                                                      uint32_t bins, uint32_t per_bucket) {
    constexpr int batches = SORTED_PER_THREAD / Batch::ITEMS, warp_batch = WARP * Batch::ITEMS;
    __shared__ uint32_t block_ignored, block_vectors;
    __shared__ Exponents block_exponents;
    const Column keys = {static_cast<const char *>(job.keys), job.binning.key_bytes};
    const Column weights = {pass.weights[sorted.channel], pass.weight_stride};
    const uint32_t count = job.count, tile_end = (blockIdx.x + 1) * tile_items(&pass);
    const uint32_t first =
        blockIdx.x * tile_items(&pass) + threadIdx.x / WARP * batches * warp_batch;
    const Tile<Bits> tile = {tile_vectors(&pass)};
    const auto advance_cursor = [=](uint32_t bucket) {
        return atomicAdd(tile.cursors(bucket) + threadIdx.x % CURSORS_PER_BUCKET, 1);
    };
    let_next_kernel_start();

    // The registers cannot hold keys and weights at once, nor all of the doubles.
    constexpr int early_batches = batches * sizeof(uint32_t) / sizeof(Bits);
    Batch batch[batches];
#pragma unroll
    for (int b = 0; b < batches; b++)
        batch[b].load_keys(keys, first + b * warp_batch, count);
    weights.prefetch_items(first, min(first + batches * warp_batch, count));
    // What fills the last tile is no key, but will be counted as an ignored one.
    if (threadIdx.x == 0) {
        block_ignored = min(count, tile_end) - tile_end;
        block_exponents = {};
    }
    if (Batch::HAS_BINNER && job.binning.has_bounds)
        start_binner(job.binning, 0);
    clear_shared(tile.cursors(0), (sorted.buckets + 1) * CURSORS_PER_BUCKET * sizeof(uint32_t));

    // Each ends up with its bucket in the high half, and its place there in the low.
    uint32_t places[batches][Batch::ITEMS], ignored = 0;
    bool last_bin_is_used = false;
#pragma unroll
    for (int b = 0; b < batches; b++) {
        batch[b].find_bins(job.binning, first + b * warp_batch, count, places[b]);
        if (pass.ignored) {
#pragma unroll
            for (const uint32_t bin : places[b]) {
                ignored += bin >= job.binning.bins;
                last_bin_is_used |= bin == job.binning.all_counts - 1;
            }
        }
#pragma unroll
        for (uint32_t &place : places[b]) {
            place = min(scrambled_place(place) - pass.totals.first_bin, sorted.buckets * bins);
            const uint32_t bucket = __umulhi(place / 16, per_bucket);
            advance_cursor(bucket);
            place = (bucket << 16) + place - bucket * bins;
        }
    }
    ignored = warp_add(ignored);
    if (threadIdx.x % WARP == 0)
        atomicAdd(&block_ignored, ignored);
    last_bin_is_used = __syncthreads_or(last_bin_is_used);
#pragma unroll
    for (int b = 0; b < early_batches; b++)
        batch[b].load_weights(weights, first + b * warp_batch, count);
    // Memory would be idle while the tile is placed, so the block that comes next here gets a
    // start.
    const uint32_t later = first + job.shape.device.sms * FULL_BLOCK * SORTED_PER_THREAD;
    keys.prefetch_items(later, min(later + batches * warp_batch / 4, count));
    const ItemRange own = place_buckets(tile, sorted.buckets);
    const bool has_segment = threadIdx.x < sorted.buckets && own.begin < own.end;
    if (threadIdx.x == sorted.buckets)
        block_vectors = own.begin / ITEMS_PER_VECTOR;

    Sizes<Bits> sizes;
#pragma unroll
    for (int b = 0; b < batches; b++) {
        if (b >= early_batches)
            batch[b].load_weights(weights, first + b * warp_batch, count);
        uint32_t positions[Batch::ITEMS];
#pragma unroll
        for (int i = 0; i < Batch::ITEMS; i++)
            positions[i] = advance_cursor(places[b][i] >> 16);
#pragma unroll
        for (int i = 0; i < Batch::ITEMS; i++) {
            tile.put(positions[i], places[b][i], batch[b].weights[i]);
            sizes.take(batch[b].weights[i]);
        }
    }
    wait_for_earlier_kernels();
    SortingHeader *header = pass.sorting.header;
    unsigned long long before = 0;
    if (has_segment) {
        const uint32_t vectors = (own.end - own.begin - 1) / ITEMS_PER_VECTOR + 1;
        before = atomicAdd(reinterpret_cast<unsigned long long *>(&header->growing[threadIdx.x]),
                           1ULL << 32 | vectors);
        // A real weight is likely to lie in the window, and so to take no rare path.
#pragma unroll 1
        for (uint32_t position = own.end; position % ITEMS_PER_VECTOR; position++)
            tile.put(position, FILLING, batch[batches - 1].weights[0]);
    }
    const Exponents exponents = sizes.of_warp();
    if (threadIdx.x % WARP == 0)
        extend(block_exponents, exponents);
    __syncthreads();

    const uint32_t first_vector = blockIdx.x * tile.vectors;
#pragma unroll 1
    for (uint32_t vector = threadIdx.x; vector < block_vectors; vector += blockDim.x) {
#pragma unroll
        for (int plane = 0; plane < PLANES<Bits>; plane++)
            sorted.planes[plane * sorted.plane_vectors + first_vector + vector] =
                *tile.part(plane, vector);
    }
    if (has_segment)
        sorted.segments[threadIdx.x * sorted.tiles + static_cast<uint32_t>(before >> 32)] = {
            static_cast<uint32_t>(before), first_vector * ITEMS_PER_VECTOR + own.begin};
    if (threadIdx.x == 0) {
        extend(header->exponents[sorted.channel], block_exponents);
        add_ignored(job, block_ignored);
        if (last_bin_is_used)
            header->last_bin_is_used = true;
    }
}

cudaError_t weighted_sort_launch(const HistogramJob *job, const WeightedPass *pass,
                                 uint32_t channel) {
    const Sorted sorted(*job, *pass, channel);
    const uint32_t bins = kept_bins(pass, sorted.buckets);
    const uint32_t per_bucket = (UINT64_C(1) << 36) / bins + 1;
    const Shape shape = {static_cast<int>(sorted.tiles), static_cast<int>(pass->sorting.threads),
                         static_cast<int>(sort_shared_bytes(pass))};
    return with_batch(*job, *pass, [&](auto weight, auto batch) {
        return launch_job(weighted_sort<decltype(weight), decltype(batch)>, shape, Start::EARLY,
                          *job, *pass, sorted, bins, per_bucket);
    });
}
