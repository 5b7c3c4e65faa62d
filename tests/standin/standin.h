// A GPU that exists only in tests. Its environment variables:
//   STANDIN_DRIVER    none, old or empty (no GPU)
//   STANDIN_NAME      the GPU's name
//   STANDIN_COUNTERS  refused, crash (when opened) or lost (at the second batch)
//   STANDIN_REASONS   NVML's throttle bits, STANDIN_PROCESSES its count of processes
//   STANDIN_DISPLAY_AND_MPS, STANDIN_MIG   if set, it has these
//   STANDIN_TRACE     if set, the benchmark says when it is prepared
//   STANDIN_QUEUE_US  the host's time to queue a sample, which a gate must outlast
//   STANDIN_OTHER_INSTANCES  the processes on the GPU's other MIG instances
//   STANDIN_LACKS     a counter that the chip does not have
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>

// Makes the GPU busy for that long, as the events see it; twice as long just after a buffer of
// 256 MiB was freed.
void standin_work(double microseconds);
// Counts a launch, and gives the one of four slots that it took.
int standin_next_slot(void);
// From now on every call fails, as after a real fault.
void standin_fault(cudaError_t error);
bool standin_is(const char *variable, const char *value);
// What the profiler sees: a running count, and whether it is watching.
extern double standin_count;
extern bool standin_profiling;
