// The public calls: they check their arguments, plan, and queue the plan's kernels.
#include "kernels/histogram/binning.h"
#include "kernels/histogram/launch.h"
#include "kernels/histogram/plan.h"
#include "kernels/histogram/weighted/queue.h"

#include <cuda_runtime_api.h>
#include <string.h>

const char *smemhist_status_string(smemhist_status status) {
    static const char *const strings[] = {
        [SMEMHIST_OK] = "no error",
        [SMEMHIST_BAD_POINTER] =
            "a pointer is NULL, or the edges or an output are not aligned to their type",
        [SMEMHIST_BAD_TYPE] = "the key type is not a smemhist_type",
        [SMEMHIST_BAD_BINS] = "the number of bins is not from 1 to 2^25",
        [SMEMHIST_BAD_RANGE] = "floats, bounds and a closed bin need either SMEMHIST_RANGE or "
                               "edges, and a range must be finite with lower below upper",
        [SMEMHIST_BAD_COUNT] = "the count is more keys than memory can hold; it may be negative",
        [SMEMHIST_BAD_SHARED_LIMIT] = "max_shared_bytes is neither 0 nor at least 48 KiB",
        [SMEMHIST_SCRATCH_TOO_SMALL] = "the scratch is smaller than the library asks for",
        [SMEMHIST_NO_DEVICE] = "there is no CUDA device, or no driver new enough for the library",
        [SMEMHIST_UNSUPPORTED_DEVICE] = "the library was not built for this GPU's architecture",
        [SMEMHIST_CUDA_ERROR] =
            "a CUDA call failed; the stream may be invalid, or earlier work may have faulted",
        [SMEMHIST_OVERFLOW] =
            "a bin has 2^32 keys or more, which its counter cannot hold; use 64-bit counts",
        [SMEMHIST_TOO_LONG_TO_CAPTURE] = "a graph cannot report an overflow, so a captured call "
                                         "takes fewer than 2^32 keys, or needs 64-bit counts",
        [SMEMHIST_BAD_SIZE] = "the request's size is not sizeof(smemhist_request), or it sets "
                              "fields that this version of the library does not have",
        [SMEMHIST_BAD_FLAGS] = "a flag is unknown, or SMEMHIST_ADD lacks SMEMHIST_COUNTS_64, "
                               "without which a count could wrap around",
        [SMEMHIST_BAD_WEIGHTS] = "sums need from 1 to 8 channels of f32 or f64 weights, with a "
                                 "stride that is 0 or from their size to 2^31 - 1",
    };
    return (size_t)status < sizeof strings / sizeof *strings ? strings[status] : "unknown status";
}

static cudaError_t describe_device(HistogramDevice *device) {
    const struct {
        enum cudaDeviceAttr name;
        int *value;
    } attributes[] = {
        {.name = cudaDevAttrMultiProcessorCount, .value = &device->sms},
        {.name = cudaDevAttrMaxThreadsPerMultiProcessor, .value = &device->threads_per_sm},
        {.name = cudaDevAttrMaxSharedMemoryPerMultiprocessor, .value = &device->shared_per_sm},
        {.name = cudaDevAttrMaxSharedMemoryPerBlockOptin, .value = &device->shared_per_block},
        {.name = cudaDevAttrReservedSharedMemoryPerBlock, .value = &device->shared_reserved},
    };
    int number = 0;
    cudaError_t error = cudaGetDevice(&number);
    for (size_t i = 0; error == cudaSuccess && i < sizeof attributes / sizeof *attributes; i++)
        error = cudaDeviceGetAttribute(attributes[i].value, attributes[i].name, number);
    return error;
}

// The caller may have been built with a shorter or a longer request than the library.
static smemhist_status copy_request(const smemhist_request *given, smemhist_request *request) {
    enum { LEAST_SIZE = offsetof(smemhist_request, ignored), MOST_SIZE = 4096 };
    if (!given)
        return SMEMHIST_BAD_POINTER;
    const size_t size = given->size;
    if (size < LEAST_SIZE || size > MOST_SIZE || size % _Alignof(smemhist_request))
        return SMEMHIST_BAD_SIZE;
    for (size_t i = sizeof *request; i < size; i++)
        if (((const char *)given)[i])
            return SMEMHIST_BAD_SIZE;
    *request = (smemhist_request){0};
    memcpy(request, given, size < sizeof *request ? size : sizeof *request);
    return SMEMHIST_OK;
}

static bool has_usable_flags(const smemhist_request *request) {
    const uint32_t known = SMEMHIST_RANGE | SMEMHIST_CLOSED | SMEMHIST_COUNTS_64 | SMEMHIST_ADD;
    const bool has_counts = request->counts || !request->channels;
    return !(request->flags & ~known) &&
           (request->flags & SMEMHIST_COUNTS_64 || !(request->flags & SMEMHIST_ADD) || !has_counts);
}

static smemhist_status check_request(const smemhist_request *request, Binning *binning) {
    if (!has_usable_flags(request))
        return SMEMHIST_BAD_FLAGS;
    const smemhist_status status = histogram_binning(request, binning);
    if (status != SMEMHIST_OK)
        return status;
    if (request->max_shared_bytes && request->max_shared_bytes < SMEMHIST_MIN_SHARED_BYTES)
        return SMEMHIST_BAD_SHARED_LIMIT;
    if ((request->sums || request->exact_sums) && !request->channels)
        return SMEMHIST_BAD_WEIGHTS;
    return request->count > PTRDIFF_MAX / binning->key_bytes ? SMEMHIST_BAD_COUNT : SMEMHIST_OK;
}

static bool pointers_are_usable(const smemhist_request *request) {
    const size_t count_bytes =
        request->flags & SMEMHIST_COUNTS_64 ? sizeof(uint64_t) : sizeof(uint32_t);
    return (request->keys || !request->count) && (request->counts || request->channels) &&
           (uintptr_t)request->counts % count_bytes == 0 &&
           (uintptr_t)request->ignored % sizeof *request->ignored == 0 &&
           (uintptr_t)request->edges % sizeof *request->edges == 0;
}

// So many keys could overflow a bin, and only a call that waits can tell its caller.
static smemhist_status count_and_watch(HistogramLaunch launch, const HistogramJob *job) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    bool wrapped = false;
    cudaError_t error = cudaStreamIsCapturing(job->stream, &capture);
    if (error == cudaSuccess && capture != cudaStreamCaptureStatusNone)
        return SMEMHIST_TOO_LONG_TO_CAPTURE;
    if (error == cudaSuccess)
        error = histogram_launch_and_watch(launch, job, &wrapped);
    return wrapped ? SMEMHIST_OVERFLOW : histogram_status(error);
}

// For 64-bit counts, the scratch starts with the job's own outputs.
static size_t narrow_bytes(const smemhist_request *request) {
    return 2 * (size_t)SCRATCH_ALIGNMENT + request->bins * sizeof(uint32_t);
}

static cudaError_t count_wide(HistogramLaunch launch, const smemhist_request *request,
                              HistogramJob *job) {
    char *start = (char *)job->scratch + -(uintptr_t)job->scratch % SCRATCH_ALIGNMENT;
    job->ignored = request->ignored ? (uint64_t *)start : NULL;
    job->counts = (uint32_t *)(start + SCRATCH_ALIGNMENT);
    job->scratch = job->counts + request->bins;
    return histogram_launch_wide(
        launch, job,
        (WideOutputs){request->counts, request->ignored, request->flags & SMEMHIST_ADD});
}

// With `queue` it checks *scratch_bytes and queues the work. Without, it only sets that size.
static smemhist_status count_keys(const smemhist_request *request, HistogramJob *job,
                                  const HistogramDevice *device, size_t *scratch_bytes,
                                  bool queue) {
    const bool wide = request->flags & SMEMHIST_COUNTS_64;
    // The size must hold for any keys, and those that are not aligned need the least.
    const bool aligned = !queue || (uintptr_t)job->keys % job->binning.key_bytes == 0;
    const HistogramKernel kernel = aligned ? histogram_choose(job, device) : KERNEL_CACHED;
    if (!histogram_shape(kernel, job, device))
        return SMEMHIST_UNSUPPORTED_DEVICE;
    const size_t needed = job->shape.scratch_bytes + (wide ? narrow_bytes(request) : 0);
    if (!queue) {
        *scratch_bytes = needed;
        return SMEMHIST_OK;
    }
    if (*scratch_bytes < needed)
        return SMEMHIST_SCRATCH_TOO_SMALL;
    const HistogramLaunch launch = histogram_launcher(kernel);
    if (wide)
        return histogram_status(count_wide(launch, request, job));
    job->counts = request->counts;
    job->ignored = request->ignored;
    return job->count > UINT32_MAX ? count_and_watch(launch, job)
                                   : histogram_status(histogram_launch_all(launch, job));
}

// The same for a request with weights.
static smemhist_status weigh(const smemhist_request *request, HistogramJob *job,
                             const HistogramDevice *device, size_t *scratch_bytes, bool queue) {
    const WeightedPlan plan = weighted_plan(request, &job->binning, device);
    if (queue && *scratch_bytes < plan.scratch_bytes)
        return SMEMHIST_SCRATCH_TOO_SMALL;
    // Counts that the sums' kernel cannot take come first, and use the same scratch.
    HistogramJob counting = *job;
    size_t bytes = queue ? *scratch_bytes : 0;
    if (!plan.can_count && (request->counts || !queue)) {
        const smemhist_status status = count_keys(request, &counting, device, &bytes, queue);
        if (status != SMEMHIST_OK)
            return status;
    }
    if (!queue) {
        *scratch_bytes = bytes > plan.scratch_bytes ? bytes : plan.scratch_bytes;
        return SMEMHIST_OK;
    }
    job->shape.device = *device;
    return histogram_status(weighted_queue(request, &plan, *job));
}

static smemhist_status serve(const smemhist_request *given, HistogramJob *job,
                             size_t *scratch_bytes, bool queue) {
    smemhist_request request;
    smemhist_status status = copy_request(given, &request);
    if (status == SMEMHIST_OK && queue && !pointers_are_usable(&request))
        status = SMEMHIST_BAD_POINTER;
    if (status == SMEMHIST_OK)
        status = check_request(&request, &job->binning);
    if (status == SMEMHIST_OK && request.channels)
        status = weighted_check(&request, queue);
    HistogramDevice device = {0};
    if (status == SMEMHIST_OK)
        status = histogram_status(describe_device(&device));
    if (status != SMEMHIST_OK)
        return status;
    histogram_cap_shared(&device, request.max_shared_bytes);
    job->keys = request.keys;
    job->count = request.count;
    return request.channels ? weigh(&request, job, &device, scratch_bytes, queue)
                            : count_keys(&request, job, &device, scratch_bytes, queue);
}

smemhist_status smemhist_request_scratch(const smemhist_request *request, size_t *bytes) {
    return bytes ? serve(request, &(HistogramJob){0}, bytes, false) : SMEMHIST_BAD_POINTER;
}

smemhist_status smemhist_exact_sums_bytes(const smemhist_request *request, size_t *bytes) {
    smemhist_request whole;
    smemhist_status status = bytes ? copy_request(request, &whole) : SMEMHIST_BAD_POINTER;
    if (status == SMEMHIST_OK)
        status = check_request(&whole, &(Binning){0});
    if (status == SMEMHIST_OK)
        status = weighted_check(&whole, false);
    if (status == SMEMHIST_OK)
        *bytes = weighted_exact_sums_bytes(&whole);
    return status;
}

smemhist_status smemhist_run(const smemhist_request *request, void *scratch, size_t scratch_bytes,
                             struct CUstream_st *stream) {
    HistogramJob job = {.scratch = scratch, .stream = stream};
    return scratch || !scratch_bytes ? serve(request, &job, &scratch_bytes, true)
                                     : SMEMHIST_BAD_POINTER;
}

static bool can_judge_guess(const smemhist_request *request) {
    return request->count && request->ignored && request->flags & SMEMHIST_COUNTS_64 &&
           request->channels == (request->counts ? 0 : 1);
}

smemhist_status smemhist_run_with_guess(const GuessArguments *arguments) {
    volatile GuessVerdict *verdict = arguments->verdict;
    cudaStream_t stream = arguments->stream;
    if (!can_judge_guess(&arguments->request))
        return SMEMHIST_BAD_FLAGS;
    *verdict = GUESS_UNCHECKED;
    HistogramJob job = {.scratch = arguments->scratch, .stream = stream, .verdict = verdict};
    const smemhist_status status =
        serve(&arguments->request, &job, &(size_t){arguments->scratch_bytes}, true);
    if (status != SMEMHIST_OK)
        return status;
    // After a fault no verdict comes, so the stream is asked too. That is slower, and so seldom.
    enum { READS_PER_QUERY = 1 << 16 };
    cudaError_t error = cudaErrorNotReady;
    for (uint32_t reads = 1; *verdict == GUESS_UNCHECKED && error == cudaErrorNotReady; reads++)
        if (reads % READS_PER_QUERY == 0)
            error = cudaStreamQuery(stream);
    return *verdict == GUESS_UNCHECKED ? SMEMHIST_CUDA_ERROR : SMEMHIST_OK;
}

static smemhist_request request_of(const smemhist_spec *spec, size_t count) {
    const uint32_t flags = implied_range(spec->type, spec->lower, spec->upper);
    return (smemhist_request){.size = sizeof(smemhist_request),
                              .flags = flags,
                              .type = spec->type,
                              .count = count,
                              .bins = spec->bins,
                              .lower = spec->lower,
                              .upper = flags ? spec->upper : 0,
                              .max_shared_bytes = spec->max_shared_bytes};
}

smemhist_status smemhist_scratch_bytes(const smemhist_spec *spec, size_t count, size_t *bytes) {
    if (!spec)
        return SMEMHIST_BAD_POINTER;
    const smemhist_request request = request_of(spec, count);
    return smemhist_request_scratch(&request, bytes);
}

smemhist_status smemhist_count(const smemhist_spec *spec, const void *keys, size_t count,
                               uint32_t *counts, uint64_t *ignored, void *scratch,
                               size_t scratch_bytes, struct CUstream_st *stream) {
    if (!spec)
        return SMEMHIST_BAD_POINTER;
    smemhist_request request = request_of(spec, count);
    request.keys = keys;
    request.counts = counts;
    request.ignored = ignored;
    return smemhist_run(&request, scratch, scratch_bytes, stream);
}
