// Stands in for libsmemhist and for the CUDA driver, on host memory, so that the Python package can
// be tested with no GPU. The real headers give it their layouts and their symbols' names.
#include "kernels/histogram/guess.h"
#include "kernels/histogram/key_types.h"

#include <cuda.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What the tests read and set. Device number d has the context &contexts[d].
int standin_passes, standin_waits, standin_capturing, standin_device_used, standin_depth;
void *standin_stream_used;

enum { DEVICES = 2, MOST_DEPTH = 4 };
static char contexts[DEVICES];
static CUcontext pushed[MOST_DEPTH];

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    *pStr = error == CUDA_ERROR_INVALID_DEVICE ? "invalid device ordinal" : "invalid context";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return ordinal < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    *pctx = (CUcontext)&contexts[dev];
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
    if (standin_depth == MOST_DEPTH)
        return CUDA_ERROR_INVALID_CONTEXT;
    pushed[standin_depth++] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
    if (!standin_depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    *pctx = pushed[--standin_depth];
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
    (void)hStream;
    *captureStatus = (CUstreamCaptureStatus)standin_capturing;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream) {
    standin_waits++;
    return hStream == standin_stream_used ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
    memcpy(dstHost, (const void *)srcDevice, ByteCount); // NOLINT(performance-no-int-to-ptr)
    return hStream == standin_stream_used ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags) {
    if (!standin_depth || Flags != (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP))
        return CUDA_ERROR_INVALID_CONTEXT;
    *pp = malloc(bytesize);
    return *pp ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static bool note_pass(struct CUstream_st *stream) {
    standin_passes++;
    standin_stream_used = stream;
    standin_device_used = standin_depth ? (int)((char *)pushed[standin_depth - 1] - contexts) : -1;
    return standin_depth > 0;
}

static long double short_float(uint16_t bits, int fraction_bits) {
    const int most_exponent = 0x7fff >> fraction_bits;
    const int exponent = (bits & 0x7fff) >> fraction_bits;
    const int fraction = bits & ((1 << fraction_bits) - 1);
    long double size = fraction ? NAN : INFINITY;
    if (exponent < most_exponent)
        size = ldexpl(exponent ? fraction + (1 << fraction_bits) : 2 * fraction,
                      exponent - most_exponent / 2 - fraction_bits);
    return bits >> 15 ? -size : size;
}

// A long double holds every key exactly.
static long double value_at(smemhist_type type, const void *values, size_t i) {
    if (type == SMEMHIST_F64)
        return ((const double *)values)[i];
    if (type == SMEMHIST_F32)
        return ((const float *)values)[i];
    const KeyType key = key_type(type);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)values + i * key.bytes, key.bytes);
    if (key.kind == 'f')
        return short_float((uint16_t)bits, type == SMEMHIST_F16 ? 10 : 7);
    const bool negative = key.kind == 'i' && bits >> (8 * key.bytes - 1);
    return (long double)bits - (negative ? ldexpl(1, 8 * (int)key.bytes) : 0);
}

// It is request->bins for a key that has none.
static uint32_t bin_of(const smemhist_request *request, long double key) {
    const uint32_t bins = request->bins;
    if (!request->edges)
        return key >= 0 && key < bins ? (uint32_t)key : bins;
    const double rounded = (double)key;
    if (request->flags & SMEMHIST_CLOSED && rounded == request->edges[bins])
        return bins - 1;
    uint32_t bin = 0;
    while (bin < bins && !(request->edges[bin] <= rounded && rounded < request->edges[bin + 1]))
        bin++;
    return bin;
}

const char *smemhist_status_string(smemhist_status status) {
    return status == SMEMHIST_NO_DEVICE ? "no device" : "the stand-in refuses that";
}

smemhist_status smemhist_request_scratch(const smemhist_request *request, size_t *bytes) {
    *bytes = request->bins * sizeof(uint32_t);
    if (request->size != offsetof(smemhist_request, sums) + sizeof request->sums)
        return SMEMHIST_BAD_SIZE;
    if ((request->flags & ~(uint32_t)SMEMHIST_CLOSED) != SMEMHIST_COUNTS_64)
        return SMEMHIST_BAD_FLAGS;
    if (request->channels && request->weight_type != SMEMHIST_F32 &&
        request->weight_type != SMEMHIST_F64)
        return SMEMHIST_BAD_WEIGHTS;
    return request->bins && request->bins <= SMEMHIST_MAX_BINS ? SMEMHIST_OK : SMEMHIST_BAD_BINS;
}

smemhist_status smemhist_run(const smemhist_request *request, void *scratch, size_t scratch_bytes,
                             struct CUstream_st *stream) {
    size_t needed = 0;
    const smemhist_status status = smemhist_request_scratch(request, &needed);
    if (status != SMEMHIST_OK)
        return status;
    if (request->channels ? !request->sums : !request->counts)
        return SMEMHIST_BAD_POINTER;
    if (scratch_bytes < needed)
        return SMEMHIST_SCRATCH_TOO_SMALL;
    memset(scratch, 1, needed);
    uint64_t *counts = request->counts;
    uint64_t ignored = 0;
    if (counts)
        memset(counts, 0, request->bins * sizeof *counts);
    if (request->channels)
        memset(request->sums, 0, request->bins * sizeof *request->sums);
    for (size_t i = 0; i < request->count; i++) {
        const uint32_t bin = bin_of(request, value_at(request->type, request->keys, i));
        if (bin == request->bins) {
            ignored++;
            continue;
        }
        if (counts)
            counts[bin]++;
        if (request->channels)
            request->sums[bin] += (double)value_at(request->weight_type, request->weights[0], i);
    }
    if (request->ignored)
        *request->ignored = ignored;
    return note_pass(stream) ? SMEMHIST_OK : SMEMHIST_NO_DEVICE;
}

smemhist_status smemhist_run_with_guess(const GuessArguments *arguments) {
    const smemhist_request *request = &arguments->request;
    volatile GuessVerdict *verdict = arguments->verdict;
    const smemhist_status status =
        smemhist_run(request, arguments->scratch, arguments->scratch_bytes, arguments->stream);
    if (status != SMEMHIST_OK)
        return status;
    *verdict = GUESS_TOO_MANY;
    for (size_t i = 0; i < request->count; i++)
        if (value_at(request->type, request->keys, i) == request->bins - 1)
            *verdict = GUESS_RIGHT;
    if (*request->ignored)
        *verdict = GUESS_TOO_FEW;
    standin_waits++;
    return SMEMHIST_OK;
}

static smemhist_key as_key(smemhist_type type, long double value) {
    if (key_is_float(type))
        return (smemhist_key){.as_float = (double)value};
    return value < 0 ? (smemhist_key){.as_signed = (int64_t)value}
                     : (smemhist_key){.as_unsigned = (uint64_t)value};
}

smemhist_status smemhist_find_extremes(smemhist_type type, const void *keys, size_t count,
                                       smemhist_key extremes[2], void *scratch,
                                       struct CUstream_st *stream) {
    if (!count)
        return SMEMHIST_BAD_COUNT;
    memset(scratch, 1, SMEMHIST_EXTREMES_SCRATCH_BYTES);
    long double least = INFINITY;
    long double greatest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const long double key = value_at(type, keys, i);
        least = key < least || isnan(key) ? key : least;
        greatest = key > greatest || isnan(key) ? key : greatest;
    }
    extremes[0] = as_key(type, least);
    extremes[1] = as_key(type, greatest);
    standin_waits++;
    return note_pass(stream) ? SMEMHIST_OK : SMEMHIST_NO_DEVICE;
}
