// The baseline, called as CUB's documentation shows: ask for the storage once, then pass it in.
#include "kernels/histogram/keys.cuh"

#include <cub/device/device_histogram.cuh>

static cudaError_t call_cub(const HistogramJob &job, void *scratch, size_t &scratch_bytes) {
    return with_key(job, [&](auto key) {
        using Key = decltype(key);
        // Levels of the keys' own signedness, wide enough for the bound above the last bin.
        using Level = std::conditional_t<sizeof(Key) == 4, uint32_t, int>;
        return cub::DeviceHistogram::HistogramEven(
            scratch, scratch_bytes, static_cast<const Key *>(job.keys), job.counts,
            static_cast<int>(job.bins + 1), Level{0}, static_cast<Level>(job.bins),
            static_cast<int64_t>(job.count));
    });
}

cudaError_t histogram_cub_scratch(const HistogramJob *job, size_t *bytes) {
    return call_cub(*job, nullptr, *bytes);
}

cudaError_t histogram_cub_launch(const HistogramJob *job) {
    size_t scratch_bytes = job->scratch_bytes;
    return call_cub(*job, job->scratch, scratch_bytes);
}
