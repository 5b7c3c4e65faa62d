// What is known of a GPU. Nothing here needs CUDA.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// All that planning a point may know of the GPU.
typedef struct {
    char name[256];
    int arch; // 90 for sm_90
    int sms;
    int threads_per_sm;
    int shared_per_sm;
    int shared_per_block; // without opt-in
    int shared_opt_in;
    int shared_reserved; // taken from the SM for each block, beside the block's own
    int l2_bytes;
    int64_t memory_bytes;
    int64_t free_bytes;
} DeviceLimits;

typedef struct {
    DeviceLimits limits;
    int number, visible_devices;
    char uuid[48];
    char pci_bus_id[32];
    int driver_version; // 13000 for CUDA 13.0
    int peak_sm_mhz;
    bool watchdog, mps;
} Device;

// Much of such an input would still be in the L2 from the last sample.
static inline bool needs_cold_cache(const DeviceLimits *device, int64_t bytes) {
    return bytes < 4 * (int64_t)device->l2_bytes;
}
