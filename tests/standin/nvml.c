// Loaded in place of libnvidia-ml.so.1.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static unsigned setting(const char *variable, unsigned usual) {
    const char *value = getenv(variable);
    return value ? (unsigned)strtoul(value, NULL, 0) : usual;
}

int nvmlInit_v2(void) {
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(char *pci_bus_id, void **device) {
    *device = pci_bus_id;
    return 0;
}

static char instance;

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) {
    *device = &instance;
    return strncmp(uuid, "MIG-", 4) != 0;
}

int nvmlSystemGetDriverVersion(char *release, unsigned size) {
    return snprintf(release, size, "1.2.3") < 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons) {
    *reasons = setting("STANDIN_REASONS", 0);
    return !device;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *processes) {
    *count = setting("STANDIN_PROCESSES", 1);
    *count += device == &instance ? 0 : setting("STANDIN_OTHER_INSTANCES", 0);
    return !device || !processes;
}

int nvmlDeviceGetMigMode(void *device, unsigned *current, unsigned *pending) {
    *current = *pending = setting("STANDIN_MIG", 0);
    return !device;
}
