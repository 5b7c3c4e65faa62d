// Thread-block clusters (sm_90 on). On older targets these compile to nothing.
#pragma once

#include "kernels/shared_ops.cuh"

__device__ inline void cluster_sync() {
#if __CUDA_ARCH__ >= 900
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
}

// The address that `local` has in block `rank` of this cluster.
__device__ inline uint32_t cluster_address(uint32_t local, [[maybe_unused]] uint32_t rank) {
#if __CUDA_ARCH__ >= 900
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(local) : "r"(rank));
#endif
    return local;
}

__device__ inline void cluster_add([[maybe_unused]] uint32_t address,
                                   [[maybe_unused]] uint32_t value) {
#if __CUDA_ARCH__ >= 900
    asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], %1;" ::"r"(address), "r"(value)
                 : "memory");
#endif
}

// Launches no more blocks than can be resident at once: an SM may be left out of every cluster.
// `launched`, if given, gets their number.
template <typename Job>
cudaError_t launch_clusters(void (*kernel)(Job), Shape shape, int cluster_blocks, const Job &job,
                            int *launched = nullptr) {
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {static_cast<unsigned>(cluster_blocks), 1, 1};
    cudaLaunchConfig_t config = {};
    config.gridDim = shape.blocks;
    config.blockDim = shape.threads;
    config.dynamicSmemBytes = shape.shared_bytes;
    config.attrs = &attribute;
    config.numAttrs = 1;
    int resident = 0;
    cudaError_t status = opt_in(kernel, shape.shared_bytes);
    if (status == cudaSuccess)
        status = cudaOccupancyMaxActiveClusters(&resident, kernel, &config);
    if (status != cudaSuccess)
        return status;
    if (resident > 0 && resident * cluster_blocks < shape.blocks)
        config.gridDim = resident * cluster_blocks;
    if (launched)
        *launched = config.gridDim.x;
    return cudaLaunchKernelEx(&config, kernel, job);
}
