#include "harness/gpu/placement.h"

#include <stdio.h>

#ifdef HAVE_HWLOC
#include <hwloc.h>

// Leaves in `cpus` the ones that the process runs on, and returns how that came about.
static const char *bind_near(hwloc_topology_t topology, const char *pci_bus_id,
                             hwloc_bitmap_t cpus) {
    hwloc_obj_t gpu = hwloc_get_pcidev_by_busidstring(topology, pci_bus_id);
    hwloc_obj_t parent = gpu ? hwloc_get_non_io_ancestor_obj(topology, gpu) : NULL;
    if (!parent)
        return "inherited: the GPU's place is unknown";
    // hwloc would bind outside a taskset or a job's share if it were asked to.
    if (!hwloc_bitmap_intersects(cpus, parent->cpuset))
        return "inherited: none of them is near the GPU";
    if (hwloc_bitmap_and(cpus, cpus, parent->cpuset) != 0 ||
        hwloc_set_cpubind(topology, cpus, HWLOC_CPUBIND_PROCESS) != 0)
        return "near the GPU, but binding to them failed";
    return "near the GPU";
}

void place_near_gpu(const char *pci_bus_id, char *outcome, size_t size) {
    snprintf(outcome, size, "inherited: hwloc could not read this machine");
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0)
        return;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (cpus &&
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE,
                                       HWLOC_TYPE_FILTER_KEEP_IMPORTANT) == 0 &&
        hwloc_topology_load(topology) == 0 &&
        hwloc_get_cpubind(topology, cpus, HWLOC_CPUBIND_PROCESS) == 0) {
        const char *how = bind_near(topology, pci_bus_id, cpus);
        char list[128] = "";
        hwloc_bitmap_list_snprintf(list, sizeof list, cpus);
        snprintf(outcome, size, "CPUs %s (%s)", list, how);
    }
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(topology);
}

#else

void place_near_gpu(const char *pci_bus_id, char *outcome, size_t size) {
    (void)pci_bus_id;
    snprintf(outcome, size, "inherited: built without hwloc; install it and build again");
}

#endif
