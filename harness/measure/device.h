// Finding a GPU and reading its limits. Only a worker process may call this: CUDA does not
// survive a fork.
#pragma once

#include "harness/base/error.h"
#include "harness/core/limits.h"

typedef struct {
    DeviceLimits limits;
    int number, visible_devices;
    char uuid[48];
    char pci_bus_id[32];
    int driver_version; // 13000 for CUDA 13.0
    int peak_sm_mhz;
    bool watchdog, mps;
} Device;

// Makes the device current. The error tells no driver from an old one, and from no GPU.
bool device_open(int number, Device *device, Error *error);
