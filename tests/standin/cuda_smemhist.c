// What libsmemhist asks of the runtime beside the harness's own calls.
#include <cuda_runtime_api.h>

cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}
