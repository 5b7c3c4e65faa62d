// The two kernels that the harness itself runs before a sample.
#pragma once

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

// Holds the stream for `microseconds`, so that the host has queued all the timed work before any
// of it starts. Meanwhile it measures the SM clock into `mhz` (device or pinned memory, or NULL).
cudaError_t gate_launch(int microseconds, float *mhz);

// Reads a buffer larger than the L2. Writing it instead would leave dirty lines for the timed
// kernel to pay for.
cudaError_t evict_launch(void *buffer, size_t bytes, int sms);

#ifdef __cplusplus
}
#endif
