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

struct ClusterLaunch {
    cudaLaunchAttribute attribute = {};
    cudaLaunchConfig_t config = {};

    ClusterLaunch(Shape shape, int cluster_blocks) {
        attribute.id = cudaLaunchAttributeClusterDimension;
        attribute.val.clusterDim = {static_cast<unsigned>(cluster_blocks), 1, 1};
        config.gridDim = shape.blocks;
        config.blockDim = shape.threads;
        config.dynamicSmemBytes = shape.shared_bytes;
        config.attrs = &attribute;
        config.numAttrs = 1;
    }
    ClusterLaunch(const ClusterLaunch &) = delete;

    // Opts in, and cuts the grid to the blocks that can be resident at once: some SMs may be left
    // out of every cluster.
    template <typename Kernel> cudaError_t fit(Kernel kernel) {
        int clusters = 0;
        cudaError_t status = opt_in(kernel, config.dynamicSmemBytes);
        if (status == cudaSuccess)
            status = cudaOccupancyMaxActiveClusters(&clusters, kernel, &config);
        if (clusters > 0)
            config.gridDim.x = min(config.gridDim.x, clusters * attribute.val.clusterDim.x);
        return status;
    }

    template <typename Job> cudaError_t start(void (*kernel)(Job), const Job &job) {
        const cudaError_t status = fit(kernel);
        return status != cudaSuccess ? status : cudaLaunchKernelEx(&config, kernel, job);
    }
};
