// For inputs too short to pay for a copy of the bins. It reads keys one by one, at any address.
// Such a call takes a few microseconds, so every wait for memory counts.
#include "kernels/histogram/row_cache.cuh"

constexpr int PREPARE_THREADS = 256, PREFETCH_BYTES = 64, MOST_PREFETCHED = 2 << 20;

// By the whole grid. It starts the keys on their way to L2 while the outputs are cleared.
static __device__ void prefetch_keys(const HistogramJob &job) {
    const uint32_t bytes = min(job.count * job.binning.key_bytes, size_t{MOST_PREFETCHED});
    const uint32_t threads = gridDim.x * blockDim.x;
#pragma unroll 1
    for (uint32_t at = thread_in_grid() * PREFETCH_BYTES; at < bytes;
         at += threads * PREFETCH_BYTES)
        prefetch(static_cast<const char *>(job.keys) + at);
}

static __global__ void histogram_prepare(const HistogramJob job) {
    let_next_kernel_start();
    prefetch_keys(job);
    clear_outputs(job);
}

template <typename Key>
static __device__ void load_pair(const HistogramJob &job, uint32_t first, Key (&keys)[2]) {
    const uint32_t last = job.count - 1;
    const uint32_t places[] = {min(first, last), min(first + CACHED_THREADS, last)};
    if constexpr (IS_RAW<Key>) {
        for (int i = 0; i < 2; i++)
            keys[i] = Key{Binner(job.binning).load(job.keys, places[i])};
    } else if (reinterpret_cast<uintptr_t>(job.keys) % sizeof(Key) == 0) {
        for (int i = 0; i < 2; i++)
            keys[i] = __ldg(static_cast<const Key *>(job.keys) + places[i]);
    } else {
        for (int i = 0; i < 2; i++)
            memcpy(&keys[i], static_cast<const char *>(job.keys) + places[i] * sizeof(Key),
                   sizeof(Key));
    }
}

// The last tile is filled up with ignored keys, which are taken off again. Raw64 stands for all
// keys that need a Binner, whatever their size.
template <typename Key>
static __global__ TWO_BLOCKS_PER_SM void histogram_cached(const HistogramJob job) {
    static_assert(sizeof(RowCache) == ROW_CACHE_BYTES && CACHED_THREADS == +FULL_BLOCK);
    RowCache &cache = *reinterpret_cast<RowCache *>(shared_bins);
    const uint32_t count = job.count;
    if (job.shape.one_launch)
        prefetch_keys(job);
    clear_outputs_if_alone(job);
#pragma unroll 1
    for (uint32_t tile = blockIdx.x; tile * CACHED_TILE_KEYS < count; tile += gridDim.x) {
        const uint32_t first = tile * CACHED_TILE_KEYS + threadIdx.x;
        Key keys[2];
        load_pair(job, first, keys);
        if (tile != blockIdx.x)
            __syncthreads();
        cache.forget_rows();
        cache.clear<CACHED_THREADS>();
        __syncthreads();
        uint32_t bins[2];
        for (int i = 0; i < 2; i++)
            bins[i] = min(first + i * CACHED_THREADS < count ? bin_of(keys[i], job.binning) : ~0u,
                          job.binning.bins);
        // Claims of one slot take turns, so a lane leaves its neighbour's row to the neighbour.
        const uint32_t pick = threadIdx.x & WARP ? bins[1] : bins[0];
        if (__shfl_up_sync(ALL_LANES, pick / WARP, 1) != pick / WARP || threadIdx.x % WARP == 0)
            cache.claim(pick, tile);
        __syncthreads();
        wait_for_earlier_kernels();
        cache.count(job, bins, tile);
        __syncthreads();
        cache.flush<CACHED_THREADS>(job);
    }
    if (thread_in_grid() == 0)
        add_ignored(job, -static_cast<long long>(-count % CACHED_TILE_KEYS));
}

// Two kernels can share an SM only if they split its memory alike between L1 and shared.
template <typename Kernel> static cudaError_t prefer_shared(Kernel kernel) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                cudaSharedmemCarveoutMaxShared);
}

cudaError_t histogram_cached_launch(const HistogramJob *job) {
    const auto launch_for = [&](auto key) {
        const auto kernel = histogram_cached<decltype(key)>;
        if (job->shape.one_launch)
            return launch_together(kernel, {job->shape.blocks, FULL_BLOCK, job->shape.shared_bytes},
                                   0, *job);
        cudaError_t status = prefer_shared(histogram_prepare);
        if (status == cudaSuccess)
            status = prefer_shared(kernel);
        if (status == cudaSuccess)
            status = launch_job(histogram_prepare, {job->shape.device.sms, PREPARE_THREADS},
                                Start::AFTER_EARLIER_WORK, *job);
        return status != cudaSuccess
                   ? status
                   : launch_job(kernel,
                                {job->shape.blocks, CACHED_THREADS, job->shape.shared_bytes},
                                Start::EARLY, *job);
    };
    return job->binning.needs_binner ? launch_for(Raw64{}) : with_key(*job, launch_for);
}
