#include "kernels/histogram/launch.h"

#include <cuda_runtime_api.h>

HistogramLaunch histogram_launcher(HistogramKernel kernel) {
    static const HistogramLaunch launchers[] = {
        [KERNEL_LANE] = histogram_lane_launch,
        [KERNEL_SCRAMBLED] = histogram_scrambled_launch,
        [KERNEL_SLICED] = histogram_sliced_launch,
        [KERNEL_SAMPLED] = histogram_sampled_launch,
        [KERNEL_PACKED16] = histogram_packed_launch,
        [KERNEL_PACKED10] = histogram_packed_launch,
        [KERNEL_PACKED8] = histogram_packed_launch,
        [KERNEL_PARTITION] = histogram_partition_launch,
        [KERNEL_CACHED] = histogram_cached_launch,
    };
    return launchers[kernel];
}

smemhist_status histogram_status(cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return SMEMHIST_OK;
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
        return SMEMHIST_NO_DEVICE;
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
        return SMEMHIST_UNSUPPORTED_DEVICE;
    default:
        return SMEMHIST_CUDA_ERROR;
    }
}

bool histogram_was_refused(cudaError_t error) {
    if (error != cudaErrorCooperativeLaunchTooLarge && error != cudaErrorNotSupported)
        return false;
    (void)cudaGetLastError();
    return true;
}

// No count can wrap around within so many keys.
static const size_t safe_keys = 3 * (size_t)MAX_KEYS_PER_LAUNCH;

// The job for up to `most` of the keys from number `first` on.
static HistogramJob part_of(const HistogramJob *job, size_t first, size_t most) {
    HistogramJob part = *job;
    if (first)
        part.keys = (const char *)job->keys + first * key_bytes(job->binning.type);
    part.count = job->count - first < most ? job->count - first : most;
    part.accumulate = job->accumulate || first > 0;
    return part;
}

// A graph is queued only once, and the GPU runs two launches that overlap sooner than a cooperative
// one.
static cudaError_t launch_part(HistogramLaunch launch, HistogramJob *part) {
    if (!part->shape.one_launch)
        return launch(part);
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaError_t error = cudaStreamIsCapturing(part->stream, &capture);
    if (error != cudaSuccess)
        return error;
    if (capture == cudaStreamCaptureStatusNone) {
        error = launch(part);
        if (!histogram_was_refused(error))
            return error;
    }
    part->shape.one_launch = false;
    return launch(part);
}

cudaError_t histogram_launch_all(HistogramLaunch launch, const HistogramJob *job) {
    const size_t step = job->shape.keys_per_launch;
    cudaError_t error = job->count ? cudaSuccess : histogram_clear_launch(job, NULL, 0);
    for (size_t first = 0; error == cudaSuccess && first < job->count; first += step) {
        HistogramJob part = part_of(job, first, step);
        error = launch_part(launch, &part);
    }
    return error;
}

cudaError_t histogram_launch_wide(HistogramLaunch launch, const HistogramJob *job,
                                  WideOutputs outputs) {
    cudaError_t error = cudaSuccess;
    for (size_t first = 0; error == cudaSuccess && (!first || first < job->count);
         first += safe_keys) {
        HistogramJob part = part_of(job, first, safe_keys);
        part.accumulate = false;
        part.verdict = first + part.count == job->count ? job->verdict : NULL;
        error = histogram_launch_all(launch, &part);
        if (error == cudaSuccess)
            error = histogram_widen_launch(&part, outputs);
        outputs.add = true;
    }
    return error;
}

// On the host, in pieces, because the caller need not give any scratch.
static cudaError_t sum_counts(const HistogramJob *job, uint64_t *sum) {
    enum { PIECE = 1 << 14 };
    uint32_t counts[PIECE];
    cudaError_t error = cudaSuccess;
    *sum = 0;
    for (uint32_t first = 0; error == cudaSuccess && first < job->binning.bins; first += PIECE) {
        const uint32_t left = job->binning.bins - first;
        const uint32_t length = left < PIECE ? left : PIECE;
        error = cudaMemcpyAsync(counts, job->counts + first, length * sizeof *counts,
                                cudaMemcpyDeviceToHost, job->stream);
        if (error == cudaSuccess)
            error = cudaStreamSynchronize(job->stream);
        for (uint32_t i = 0; error == cudaSuccess && i < length; i++)
            *sum += counts[i];
    }
    return error;
}

// A step adds less than 2^32 to the sum of the counts, and a wrap takes 2^32 off. So the sum falls
// in just those steps in which a count wraps.
cudaError_t histogram_launch_and_watch(HistogramLaunch launch, const HistogramJob *job,
                                       bool *wrapped) {
    cudaError_t error = cudaSuccess;
    uint64_t sum = 0;
    *wrapped = false;
    for (size_t first = 0; error == cudaSuccess && !*wrapped && first < job->count;
         first += safe_keys) {
        const HistogramJob part = part_of(job, first, safe_keys);
        const uint64_t before = sum;
        error = histogram_launch_all(launch, &part);
        if (error == cudaSuccess)
            error = sum_counts(job, &sum);
        *wrapped = error == cudaSuccess && sum < before;
    }
    return error;
}
