// One launch clears all that a strategy adds to, where memsets would take up to three.
#include "kernels/histogram/bins.cuh"

constexpr int CLEAR_THREADS = 256, WORDS_PER_THREAD = 8;

static __global__ void histogram_clear(const HistogramJob job, uint32_t bins, uint32_t *also,
                                       uint32_t words) {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    const uint32_t first = blockIdx.x * CLEAR_THREADS * WORDS_PER_THREAD + threadIdx.x;
#pragma unroll
    for (int i = 0; i < WORDS_PER_THREAD; i++) {
        const uint32_t word = first + i * CLEAR_THREADS;
        if (word < bins)
            job.counts[word] = 0;
        if (word < words)
            also[word] = 0;
    }
    if (first == 0 && bins && job.ignored)
        *job.ignored = 0;
}

cudaError_t histogram_clear_launch(const HistogramJob *job, uint32_t *also, uint32_t words) {
    const uint32_t bins = job->accumulate ? 0 : job->binning.all_counts;
    if (!bins && !words)
        return cudaSuccess;
    const int blocks = (max(bins, words) - 1) / (CLEAR_THREADS * WORDS_PER_THREAD) + 1;
    return launch_job(histogram_clear, {blocks, CLEAR_THREADS}, Start::AFTER_EARLIER_WORK, *job,
                      bins, also, words);
}

cudaError_t histogram_launch_all(HistogramLaunch launch, const HistogramJob *job) {
    HistogramJob part = *job;
    cudaError_t status = job->count ? cudaSuccess : histogram_clear_launch(job, nullptr, 0);
    for (size_t done = 0; status == cudaSuccess && done < job->count; done += part.count) {
        part.keys = static_cast<const char *>(job->keys) + done * key_bytes(job->binning.type);
        part.count = min(job->count - done, job->shape.keys_per_launch);
        part.accumulate = done > 0;
        status = launch(&part);
    }
    return status;
}
