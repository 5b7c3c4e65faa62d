#include "harness/gpu/device.h"

#include "harness/gpu/gate.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool succeeded(cudaError_t status, const char *action, Error *error) {
    return status == cudaSuccess || FAIL(error, "cannot %s: %s (%s)", action,
                                         cudaGetErrorString(status), cudaGetErrorName(status));
}

static bool count_devices(Device *device, Error *error) {
    if (!succeeded(cudaDriverGetVersion(&device->driver_version), "ask the driver", error))
        return false;
    if (device->driver_version == 0)
        return FAIL(error, "no NVIDIA driver is installed (libcuda.so.1 was not found); in a "
                           "container or on a cluster, ask for a GPU when you start the job");
    const cudaError_t status = cudaGetDeviceCount(&device->visible_devices);
    if (status == cudaErrorInsufficientDriver)
        return FAIL(error,
                    "the NVIDIA driver is too old: it supports CUDA %d.%d and this build needs "
                    "CUDA %d; update the driver or build with an older toolkit",
                    device->driver_version / 1000, device->driver_version % 1000 / 10,
                    CUDART_VERSION / 1000);
    if (status == cudaErrorNoDevice)
        return FAIL(error, "the NVIDIA driver is installed but shows no GPU%s",
                    getenv("CUDA_VISIBLE_DEVICES") ? "; check CUDA_VISIBLE_DEVICES" : "");
    return succeeded(status, "count the GPUs", error);
}

static void format_uuid(const cudaUUID_t *uuid, char *text, size_t size) {
    size_t length = (size_t)snprintf(text, size, "GPU");
    for (int i = 0; i < 16; i++) {
        const bool dash = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        length += (size_t)snprintf(text + length, size - length, "%s%02x", dash ? "-" : "",
                                   (unsigned char)uuid->bytes[i]);
    }
}

static bool uses_mps(int number) {
    // cudaDevAttrMpsEnabled, by number because headers before CUDA 12.3 lack it.
    const enum cudaDeviceAttr mps_enabled = (enum cudaDeviceAttr)133;
    int enabled = 0;
    if (cudaDeviceGetAttribute(&enabled, mps_enabled, number) == cudaSuccess)
        return enabled != 0;
    (void)cudaGetLastError();
    return getenv("CUDA_MPS_PIPE_DIRECTORY") != NULL;
}

static bool describe(Device *device, Error *error) {
    const char *action = "read the GPU's limits";
    struct cudaDeviceProp properties;
    size_t free_bytes = 0;
    size_t memory_bytes = 0;
    int kilohertz = 0;
    int watchdog = 0;
    const int number = device->number;
    if (!succeeded(cudaGetDeviceProperties(&properties, number), action, error) ||
        !succeeded(cudaMemGetInfo(&free_bytes, &memory_bytes), action, error) ||
        !succeeded(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, number), action,
                   error) ||
        !succeeded(cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, number), action,
                   error))
        return false;
    device->limits = (DeviceLimits){
        .arch = 10 * properties.major + properties.minor,
        .sms = properties.multiProcessorCount,
        .threads_per_sm = properties.maxThreadsPerMultiProcessor,
        .shared_per_sm = (int)properties.sharedMemPerMultiprocessor,
        .shared_per_block = (int)properties.sharedMemPerBlock,
        .shared_opt_in = (int)properties.sharedMemPerBlockOptin,
        .shared_reserved = (int)properties.reservedSharedMemPerBlock,
        .l2_bytes = properties.l2CacheSize,
        .memory_bytes = (int64_t)memory_bytes,
        .free_bytes = (int64_t)free_bytes,
    };
    if (device->limits.shared_opt_in < device->limits.shared_per_block)
        device->limits.shared_opt_in = device->limits.shared_per_block;
    snprintf(device->limits.name, sizeof device->limits.name, "%s", properties.name);
    format_uuid(&properties.uuid, device->uuid, sizeof device->uuid);
    snprintf(device->pci_bus_id, sizeof device->pci_bus_id, "%04x:%02x:%02x.0",
             (unsigned)properties.pciDomainID, (unsigned)properties.pciBusID,
             (unsigned)properties.pciDeviceID);
    device->peak_sm_mhz = kilohertz / 1000;
    device->watchdog = watchdog != 0;
    device->mps = uses_mps(number);
    return true;
}

bool device_open(int number, Device *device, Error *error) {
    memset(device, 0, sizeof *device);
    device->number = number;
    if (!count_devices(device, error))
        return false;
    if (number >= device->visible_devices)
        return FAIL(error, "there is no GPU %d; choose from 0 to %d", number,
                    device->visible_devices - 1);
    if (!succeeded(cudaSetDevice(number), "open the GPU", error) || !describe(device, error))
        return false;
    const cudaError_t status = gate_launch(0, NULL);
    // The second is how an older driver refuses the PTX that stands in for missing machine code.
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion)
        return FAIL(error, "this build has no code for %s (sm_%d); build with SMEMBENCH_ARCH=%d%s",
                    device->limits.name, device->limits.arch, device->limits.arch,
                    device->limits.arch < 75 ? " and CUDA 12" : "");
    return succeeded(status, "launch a kernel", error) &&
           succeeded(cudaDeviceSynchronize(), "run a kernel", error);
}
