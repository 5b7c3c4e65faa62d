// Two-dimensional tensor copies (TMA), and the barriers on which they complete. From sm_90 on.
#pragma once

#include "kernels/shared_ops.cuh"

#include <cuda.h>

// A kernel must take its tensor map with this, which Pascal lacks.
#if __CUDA_ARCH__ >= 700
#define GRID_CONSTANT __grid_constant__
#else
#define GRID_CONSTANT
#endif

struct ByteMatrix {
    const void *bytes;
    int rows, row_bytes, pitch;
};

// `swizzle_bytes` is 32, 64, 128 or 0. The box has at most 256 rows of at most 256 bytes.
inline cudaError_t describe_tensor(CUtensorMap *map, ByteMatrix matrix, int box_rows, int box_bytes,
                                   int swizzle_bytes) {
    // The runtime finds the driver's function, so the program need not link with libcuda.
    void *function = nullptr;
#if CUDART_VERSION >= 12050
    const cudaError_t status = cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function,
                                                                12000, cudaEnableDefault);
#else
    const cudaError_t status =
        cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
    if (status != cudaSuccess || !function)
        return status == cudaSuccess ? cudaErrorSymbolNotFound : status;
    const cuuint64_t size[] = {cuuint64_t(matrix.row_bytes), cuuint64_t(matrix.rows)};
    const cuuint64_t pitch[] = {cuuint64_t(matrix.pitch)};
    const cuuint32_t box[] = {cuuint32_t(box_bytes), cuuint32_t(box_rows)};
    const cuuint32_t steps[] = {1, 1};
    const CUtensorMapSwizzle swizzle = swizzle_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                                       : swizzle_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                       : swizzle_bytes == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                             : CU_TENSOR_MAP_SWIZZLE_NONE;
    const CUresult result = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function)(
        map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, const_cast<void *>(matrix.bytes), size, pitch, box,
        steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
}

// True in one lane of a whole warp. Unlike a test of the lane's number, it lets the compiler start
// a tensor copy without a loop over the lanes.
__device__ inline bool elect_one_lane() {
    uint32_t elected = 0;
#if __CUDA_ARCH__ >= 900
    asm volatile("{.reg .pred p;\n"
                 "elect.sync _|p, 0xffffffff;\n"
                 "selp.u32 %0, 1, 0, p;}"
                 : "=r"(elected));
#endif
    return elected;
}

// One arrival, and the bytes that it announces, complete each phase.
__device__ inline void barrier_create([[maybe_unused]] uint32_t barrier) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                 "fence.proxy.async.shared::cta;" ::"r"(barrier)
                 : "memory");
#endif
}

__device__ inline void barrier_expect([[maybe_unused]] uint32_t barrier,
                                      [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
#endif
}

// A phase that never completes ends the kernel with a fault.
__device__ inline void barrier_wait([[maybe_unused]] uint32_t barrier,
                                    [[maybe_unused]] int parity) {
#if __CUDA_ARCH__ >= 900
    constexpr int max_tries = 1 << 20;
#pragma unroll 1
    for (int tries = 0; tries < max_tries; tries++) {
        uint32_t done;
        asm volatile("{.reg .pred p;\n"
                     "mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\n"
                     "selp.u32 %0, 1, 0, p;}"
                     : "=r"(done)
                     : "r"(barrier), "r"(parity)
                     : "memory");
        if (done)
            return;
    }
    __trap();
#endif
}

// On sm_120 a copy to the cluster's memory is a slow system call; CUDA 12.8 can name the block's.
#if CUDART_VERSION >= 12080
#define TENSOR_COPY_SPACE ".shared::cta"
#else
#define TENSOR_COPY_SPACE ".shared::cluster"
#endif

__device__ inline void copy_box([[maybe_unused]] uint32_t address,
                                [[maybe_unused]] const CUtensorMap *map, [[maybe_unused]] int row,
                                [[maybe_unused]] int byte, [[maybe_unused]] uint32_t barrier) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.tensor.2d" TENSOR_COPY_SPACE
                 ".global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(address),
                 "l"(map), "r"(byte), "r"(row), "r"(barrier)
                 : "memory");
#endif
}
