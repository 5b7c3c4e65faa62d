// What libsmemhist asks of the runtime beside the harness's own calls.
#include <cuda_runtime_api.h>

cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}

// NOLINTBEGIN(misc-unused-parameters): CUDA's header sets these
#pragma GCC diagnostic ignored "-Wunused-parameter"

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  enum cudaStreamCaptureStatus *pCaptureStatus) {
    *pCaptureStatus = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return cudaMemcpy(dst, src, count, kind);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return cudaDeviceSynchronize();
}
// NOLINTEND(misc-unused-parameters)
