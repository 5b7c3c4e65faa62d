// A transpose through a shared tile, with the textbook bank conflict. -DPAD=1 cures it.
#include <stdio.h>

#ifndef PAD
#define PAD 0
#endif

__global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[32][32 + PAD];
    const int x = threadIdx.x, left = 32 * blockIdx.x, top = 32 * blockIdx.y;
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(left + y) * n + top + x] = tile[x][y];
}

int main() {
    const int n = 1024;
    float *in, *out;
    cudaError_t status = cudaMalloc(&in, n * n * sizeof(float));
    if (status == cudaSuccess)
        status = cudaMalloc(&out, n * n * sizeof(float));
    if (status == cudaSuccess) {
        transpose<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n);
        status = cudaGetLastError();
    }
    if (status == cudaSuccess)
        status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
