#include "harness/base/number.h"
#include "harness/gpu/gate.h"
#include "tests/standin/standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): CUDA's header sets these
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { DEVICES = 2, MEMORY_MIB = 4096, LARGE_BYTES = 256 << 20 };

double standin_count;
bool standin_profiling;
static double gpu_microseconds;
static int gate_microseconds, launches;
static void *large_buffer;
static double cleared_at;
static cudaError_t sticky, last;

void standin_work(double microseconds) {
    gpu_microseconds += now_seconds() < cleared_at ? 2 * microseconds : microseconds;
}

int standin_next_slot(void) {
    return launches++ % 4;
}

void standin_fault(cudaError_t error) {
    sticky = error;
}

bool standin_is(const char *variable, const char *value) {
    const char *actual = getenv(variable);
    return actual && strcmp(actual, value) == 0;
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    *driverVersion = standin_is("STANDIN_DRIVER", "old") ? 11040 : CUDART_VERSION;
    *driverVersion = standin_is("STANDIN_DRIVER", "none") ? 0 : *driverVersion;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (getenv("STANDIN_DRIVER"))
        return standin_is("STANDIN_DRIVER", "empty") ? cudaErrorNoDevice
                                                     : cudaErrorInsufficientDriver;
    *count = DEVICES;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    const char *name = getenv("STANDIN_NAME");
    *prop = (struct cudaDeviceProp){.major = 9,
                                    .multiProcessorCount = 8,
                                    .maxThreadsPerMultiProcessor = 2048,
                                    .sharedMemPerMultiprocessor = 228 << 10,
                                    .sharedMemPerBlock = 48 << 10,
                                    .sharedMemPerBlockOptin = 227 << 10,
                                    .reservedSharedMemPerBlock = 1024,
                                    .l2CacheSize = 1 << 20,
                                    .pciBusID = device};
    prop->uuid.bytes[15] = (char)device;
    snprintf(prop->name, sizeof prop->name, "%s", name ? name : "Stand-in");
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    *value = attr == cudaDevAttrClockRate ? 1000000 : getenv("STANDIN_DISPLAY_AND_MPS") != NULL;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    *free = *total = (size_t)MEMORY_MIB << 20;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    if (size >> 20 > MEMORY_MIB)
        return last = cudaErrorMemoryAllocation;
    *devPtr = calloc(1, size);
    large_buffer = size == LARGE_BYTES ? *devPtr : large_buffer;
    return sticky;
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    return cudaMalloc(ptr, size);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
    return cudaMalloc(pHost, size);
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags) {
    *pDevice = pHost;
    return sticky;
}

cudaError_t cudaFree(void *devPtr) {
    const bool is_large = devPtr && devPtr == large_buffer;
    free(devPtr);
    if (is_large) {
        large_buffer = NULL;
        cleared_at = now_seconds() + 2e-3;
    }
    return sticky;
}

cudaError_t cudaFreeHost(void *ptr) {
    return cudaFree(ptr);
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    memcpy(dst, src, count);
    return sticky;
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
    memset(devPtr, value, count);
    return sticky;
}

cudaError_t cudaDeviceSynchronize(void) {
    return sticky;
}

cudaError_t cudaGetLastError(void) {
    const cudaError_t error = sticky ? sticky : last;
    last = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "cudaErrorMemoryAllocation"
                                              : "cudaErrorIllegalAddress";
}

const char *cudaGetErrorString(cudaError_t error) {
    return "from the stand-in";
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaMalloc((void **)event, sizeof(double));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    *(double *)event = gpu_microseconds;
    return sticky;
}

// The host is as slow to queue a sample as STANDIN_QUEUE_US says.
cudaError_t cudaEventQuery(cudaEvent_t event) {
    const char *queue = getenv("STANDIN_QUEUE_US");
    return sticky || (queue && strtol(queue, NULL, 10) > gate_microseconds) ? sticky
                                                                            : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return sticky;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    *ms = (float)((*(double *)end - *(double *)start) / 1e3);
    return sticky;
}

cudaError_t gate_launch(int microseconds, float *mhz) {
    standin_count++;
    launches++;
    gate_microseconds = microseconds;
    if (mhz)
        *mhz = 1000;
    return sticky;
}

cudaError_t evict_launch(void *buffer, size_t bytes, int sms) {
    launches++;
    return sticky;
}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
