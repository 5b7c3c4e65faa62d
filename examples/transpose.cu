// A transpose through a shared tile, with and without padding.
//   smembench run --kernel examples/transpose.cu
//
// smembench: define TILE = 32,64
// smembench: define PAD = 0,1
// smembench: param N = 4096
// smembench: require N % TILE == 0
// smembench: input float in[N*N] = random
// smembench: output float out[N*N]
// smembench: launch transpose<<<dim3(N/TILE, N/TILE), dim3(TILE, 8)>>>(out, in, N)
// smembench: reference plain<<<dim3((N+255)/256, N), 256>>>(out, in, N)
// smembench: work 2*N*N*sizeof(float) bytes

#define TILE 32
#define PAD 1

__global__ void transpose(float *out, const float *in, int n) {
    __shared__ float tile[TILE][TILE + PAD];
    const int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    for (int row = 0; row < TILE; row += 8)
        tile[row + threadIdx.y][threadIdx.x] = in[(y + row + threadIdx.y) * n + x + threadIdx.x];
    __syncthreads();
    for (int row = 0; row < TILE; row += 8)
        out[(x + row + threadIdx.y) * n + y + threadIdx.x] = tile[threadIdx.x][row + threadIdx.y];
}

__global__ void plain(float *out, const float *in, int n) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column < n)
        out[blockIdx.y * n + column] = in[column * n + blockIdx.y];
}
