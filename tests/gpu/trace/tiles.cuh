// Three kernels with a conflicting tile. Layout::at maps an element's plain index to its place.
#pragma once

#include "program.cuh"

struct Plain {
    static constexpr __host__ __device__ int at(int i) {
        return i;
    }
};

// Blocks of 32 x 8 threads.
template <typename Layout> __global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[Layout::at(32 * 32)];
    const int x = threadIdx.x, left = 32 * blockIdx.x, top = 32 * blockIdx.y;
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[Layout::at(y * 32 + x)] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(left + y) * n + top + x] = tile[Layout::at(x * 32 + y)];
}

// Blocks of 256 threads make 64 x 64 outputs. A's tile is stored transposed, to be read as float4.
template <typename Layout> __global__ void sgemm(const float *a, const float *b, float *c, int n) {
    __shared__ __align__(16) float a_tile[Layout::at(16 * 64)];
    __shared__ __align__(16) float b_tile[16 * 64];
    const int t = threadIdx.x, top = 64 * blockIdx.y, left = 64 * blockIdx.x;
    float sums[4][4] = {};
    for (int step = 0; step < n; step += 16) {
        const float4 from_a = *(const float4 *)&a[(top + t / 4) * n + step + t % 4 * 4];
        a_tile[Layout::at((t % 4 * 4 + 0) * 64 + t / 4)] = from_a.x;
        a_tile[Layout::at((t % 4 * 4 + 1) * 64 + t / 4)] = from_a.y;
        a_tile[Layout::at((t % 4 * 4 + 2) * 64 + t / 4)] = from_a.z;
        a_tile[Layout::at((t % 4 * 4 + 3) * 64 + t / 4)] = from_a.w;
        *(float4 *)&b_tile[4 * t] = *(const float4 *)&b[(step + t / 16) * n + left + t % 16 * 4];
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            const float4 u = *(const float4 *)&a_tile[Layout::at(k * 64 + t / 16 * 4)];
            const float4 v = *(const float4 *)&b_tile[k * 64 + t % 16 * 4];
            const float column[] = {u.x, u.y, u.z, u.w}, row[] = {v.x, v.y, v.z, v.w};
            for (int i = 0; i < 16; i++)
                sums[i / 4][i % 4] += column[i / 4] * row[i % 4];
        }
        __syncthreads();
    }
    for (int i = 0; i < 16; i++)
        c[(top + t / 16 * 4 + i / 4) * n + left + t % 16 * 4 + i % 4] = sums[i / 4][i % 4];
}

// Blocks of 128 threads read a 64 x 64 tile of 16-bit elements; every warp reads all of it.
template <typename Layout> __global__ void matrix_tile(const uint4 *in, uint32_t *out) {
#if __CUDA_ARCH__ >= 750
    __shared__ __align__(16) uint16_t tile[Layout::at(64 * 64)];
    const int lane = threadIdx.x % 32;
    for (int i = threadIdx.x; i < 512; i += 128)
        *(uint4 *)&tile[Layout::at(8 * i)] = in[512 * blockIdx.x + i];
    __syncthreads();
    uint32_t sum = 0;
    for (int part = 0; part < 16; part++) {
        const int row = part / 4 * 16 + lane % 16, col = part % 4 * 16 + lane / 16 * 8;
        uint32_t r[4];
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                     : "r"(shared_address(&tile[Layout::at(row * 64 + col)]))
                     : "memory");
        sum = 3 * sum + r[0] + 5 * r[1] + 7 * r[2] + 11 * r[3];
    }
    out[128 * blockIdx.x + threadIdx.x] = sum;
#endif
}
