// The kernels count in 32 bits. This one moves their counts into 64-bit ones.
#include "kernels/histogram/bins.cuh"

constexpr int WIDEN_THREADS = 256;

static __global__ void histogram_widen(const HistogramJob job, const WideOutputs outputs) {
    // The bins go backwards, so that the thread with the last one, which has more to do, is first.
    const uint32_t bin = job.binning.all_counts - 1 - thread_in_grid();
    wait_for_earlier_kernels();
    if (bin >= job.binning.all_counts)
        return;
    const uint32_t more = job.counts[bin];
    // A short batch leaves most bins empty, and adding to those would only be traffic.
    if (outputs.add && !more && thread_in_grid())
        return;
    const uint64_t count = more + (outputs.add ? outputs.counts[bin] : 0);
    outputs.counts[bin] = count;
    if (thread_in_grid() == 0 && outputs.ignored) {
        const uint64_t ignored = *job.ignored + (outputs.add ? *outputs.ignored : 0);
        *outputs.ignored = ignored;
        judge_guess(job, ignored, count);
    }
}

cudaError_t histogram_widen_launch(const HistogramJob *job, WideOutputs outputs) {
    const int blocks = (job->binning.all_counts - 1) / WIDEN_THREADS + 1;
    return launch_job(histogram_widen, {blocks, WIDEN_THREADS}, Start::EARLY, *job, outputs);
}
