// Keeping the worker on CPUs near its GPU, through hwloc.
#pragma once

#include <stddef.h>

// Binds this process to those of its CPUs that are near the GPU, and never to any other.
// `outcome` says what was done, or why nothing was.
void place_near_gpu(const char *pci_bus_id, char *outcome, size_t size);
