// The baseline, called as CUB's documentation shows: ask for the storage once, then pass it in.
#include "kernels/histogram/rivals/rivals.h"

#include <cub/device/device_histogram.cuh>
#include <cub/version.cuh>

template <typename Key, typename Level>
static cudaError_t call_cub(const HistogramJob &job, Level lower, Level upper, void *scratch,
                            size_t &scratch_bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes,
                                               static_cast<const Key *>(job.keys), job.counts,
                                               static_cast<int>(job.binning.bins + 1), lower, upper,
                                               static_cast<int64_t>(job.count), job.stream);
}

// Integer levels are wide enough for the bound above the last bin.
static cudaError_t call_cub(const HistogramJob &job, bool float_levels, void *scratch,
                            size_t &bytes) {
    const uint32_t bins = job.binning.bins;
    switch (job.binning.type) {
    case KEYS_U8:
        return call_cub<uint8_t, int>(job, 0, bins, scratch, bytes);
    case KEYS_U16:
        return float_levels ? call_cub<uint16_t, float>(job, 0, bins, scratch, bytes)
                            : call_cub<uint16_t, int>(job, 0, bins, scratch, bytes);
    case KEYS_U32:
        return float_levels ? call_cub<uint32_t, float>(job, 0, bins, scratch, bytes)
                            : call_cub<uint32_t, uint32_t>(job, 0, bins, scratch, bytes);
    case KEYS_U64:
        return float_levels ? call_cub<uint64_t, float>(job, 0, bins, scratch, bytes)
                            : call_cub<uint64_t, uint64_t>(job, 0, bins, scratch, bytes);
    default:
        return call_cub<float, float>(job, job.binning.lower, job.binning.upper, scratch, bytes);
    }
}

cudaError_t histogram_cub_scratch(const HistogramJob *job, size_t *bytes) {
    size_t with_floats = 0;
    cudaError_t status = call_cub(*job, false, nullptr, *bytes);
    if (status == cudaSuccess)
        status = call_cub(*job, true, nullptr, with_floats);
    *bytes = max(*bytes, with_floats);
    return status;
}

cudaError_t histogram_cub_launch(const HistogramJob *job, bool float_levels) {
    size_t scratch_bytes = job->shape.scratch_bytes;
    return call_cub(*job, float_levels, job->scratch, scratch_bytes);
}

int histogram_cub_version(void) {
    return CUB_VERSION;
}
