// The first kernel of a partition. A block sorts one tile of items at a time by bucket, and adds
// each bucket's segment of it to that bucket's list.
#include "kernels/histogram/weighted/exponents.cuh"
#include "kernels/histogram/weighted/guess.cuh"
#include "kernels/histogram/weighted/items.cuh"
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

// Of all the block's tiles so far.
static __shared__ struct {
    uint32_t items, ignored, last_bin_is_used;
    Exponents exponents;
} block_seen;

// By the whole block. The registers cannot hold keys and weights at once, so this loads the keys.
template <typename Batch, int N>
static __device__ void start_tile(Column keys, Column weights, uint32_t first, uint32_t count,
                                  Batch (&batch)[N]) {
#pragma unroll
    for (int b = 0; b < N; b++)
        batch[b].load_keys(keys, first + b * WARP * Batch::ITEMS, count);
    weights.prefetch_items(first, min(first + WARP * SORTED_PER_THREAD, count));
}

// By the whole block, which has started this tile, and goes on to start its next. A bucket has
// `bins` bins, and `per_bucket` is 2^36 over that, as a division would be slow.
template <typename Bits, typename Batch, int Batches>
static __device__ void sort_tile(const HistogramJob &job, const WeightedPass &pass,
                                 const Sorted &sorted, uint32_t number, uint32_t count,
                                 uint32_t bins, uint32_t per_bucket, Batch (&batch)[Batches]) {
    constexpr int warp_batch = WARP * Batch::ITEMS;
    __shared__ uint32_t block_vectors;
    const Column keys = {static_cast<const char *>(job.keys), job.binning.key_bytes};
    const Column weights = {pass.weights[sorted.channel], pass.weight_stride};
    const uint32_t first = number * tile_items(&pass) + threadIdx.x / WARP * Batches * warp_batch;
    const Tile<Bits> tile = {tile_vectors(&pass)};
    const auto advance_cursor = [=](uint32_t bucket) {
        return atomicAdd(tile.cursors(bucket) + threadIdx.x % CURSORS_PER_BUCKET, 1);
    };
    // The registers cannot hold all of the doubles at once.
    constexpr int early_batches = Batches * sizeof(uint32_t) / sizeof(Bits);
    clear_shared(tile.cursors(0), (sorted.buckets + 1) * CURSORS_PER_BUCKET * sizeof(uint32_t));

    // Each ends up with its bucket in the high half, and its place there in the low.
    uint32_t places[Batches][Batch::ITEMS], ignored = 0;
    bool last_bin_is_used = false;
#pragma unroll
    for (int b = 0; b < Batches; b++) {
        batch[b].find_bins(job.binning, first + b * warp_batch, count, places[b]);
        if (job.ignored)
            look_at_bins(job, places[b], ignored, last_bin_is_used);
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
        atomicAdd(&block_seen.ignored, ignored);
    if (last_bin_is_used)
        atomicOr(&block_seen.last_bin_is_used, 1);
    __syncthreads();
#pragma unroll
    for (int b = 0; b < early_batches; b++)
        batch[b].load_weights(weights, first + b * warp_batch, count);
    const ItemRange own = place_buckets(tile, sorted.buckets);
    const bool has_segment = threadIdx.x < sorted.buckets && own.begin < own.end;
    if (threadIdx.x == sorted.buckets)
        block_vectors = own.begin / ITEMS_PER_VECTOR;

    Sizes<Bits> sizes;
#pragma unroll
    for (int b = 0; b < Batches; b++) {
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
            tile.put(position, FILLING, batch[Batches - 1].weights[0]);
    }
    const Exponents exponents = sizes.of_warp();
    if (threadIdx.x % WARP == 0)
        extend(block_seen.exponents, exponents);
    __syncthreads();

    // Memory would be idle while the tile is stored.
    start_tile(keys, weights, first + gridDim.x * tile_items(&pass), count, batch);
    const uint32_t first_vector = number * tile.vectors;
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
}

// Those of the launch that no exchange has taken.
static __device__ uint32_t items_to_sort(const HistogramJob &job, const WeightedPass &pass) {
    if (!pass.sorting.after_exchange)
        return job.count;
    wait_for_earlier_kernels();
    const size_t left = pass.all_items - exchanged_items(&pass);
    return min(left - min(left, pass.sorting.first_item), job.count);
}

template <typename Bits, typename Batch>
static __global__ ONE_BLOCK_PER_SM void weighted_sort(const HistogramJob job,
                                                      const WeightedPass pass, const Sorted sorted,
                                                      uint32_t bins, uint32_t per_bucket) {
    let_next_kernel_start();
    const uint32_t count = items_to_sort(job, pass), tile = tile_items(&pass);
    if (blockIdx.x * tile >= count)
        return;
    Batch batch[SORTED_PER_THREAD / Batch::ITEMS];
    start_tile({static_cast<const char *>(job.keys), job.binning.key_bytes},
               {pass.weights[sorted.channel], pass.weight_stride},
               blockIdx.x * tile + threadIdx.x / WARP * WARP * SORTED_PER_THREAD, count, batch);
    if (threadIdx.x == 0)
        block_seen = {};
    if (Batch::HAS_BINNER && job.binning.has_bounds)
        start_binner(job.binning, 0);
#pragma unroll 1
    for (uint32_t number = blockIdx.x; number * tile < count; number += gridDim.x) {
        sort_tile<Bits>(job, pass, sorted, number, count, bins, per_bucket, batch);
        if (threadIdx.x == 0)
            block_seen.items += min(count - number * tile, tile);
    }
    if (threadIdx.x != 0)
        return;
    extend(pass.sorting.header->exponents[sorted.channel], block_seen.exponents);
    // What fills the last tile is no key, but has been counted as an ignored one.
    const uint32_t ignored = block_seen.ignored - -block_seen.items % tile;
    add_ignored(job, ignored);
    report_keys(job, pass, block_seen.items, ignored, block_seen.last_bin_is_used);
}

cudaError_t weighted_sort_launch(const HistogramJob *job, const WeightedPass *pass,
                                 uint32_t channel) {
    const Sorted sorted(*job, *pass, channel);
    const uint32_t bins = kept_bins(pass, sorted.buckets);
    const uint32_t per_bucket = (UINT64_C(1) << 36) / bins + 1;
    const uint32_t resident = job->shape.device.sms * FULL_BLOCK / pass->sorting.threads;
    const Shape shape = {static_cast<int>(min(sorted.tiles, resident)),
                         static_cast<int>(pass->sorting.threads),
                         static_cast<int>(sort_shared_bytes(pass))};
    return with_batch(*job, *pass, [&](auto weight, auto batch) {
        return launch_job(weighted_sort<decltype(weight), decltype(batch)>, shape, Start::EARLY,
                          *job, *pass, sorted, bins, per_bucket);
    });
}
