// C = A * B in tiles. B's tile is stored transposed, so its columns need the padding.
//   smembench run --kernel examples/sgemm.cu TILE=16,32 PAD=0,1
//
// smembench: define TILE = 8,16,32
// smembench: define PAD = 0,1
// smembench: param N = 1024
// smembench: require N % TILE == 0
// smembench: input float A[N*N] = random
// smembench: input float B[N*N] = random
// smembench: output float C[N*N]
// smembench: launch sgemm<<<dim3(N/TILE, N/TILE), dim3(TILE, TILE)>>>(A, B, C, N)
// smembench: reference plain<<<dim3((N+255)/256, N), 256>>>(A, B, C, N)
// smembench: tolerance 1e-4
// smembench: work 2*N*N*N flops

#define TILE 32
#define PAD 1

__global__ void sgemm(const float *a, const float *b, float *c, int n) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE + PAD];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[x][y] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[x][k];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void plain(const float *a, const float *b, float *c, int n) {
    const int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= n)
        return;
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += double{a[row * n + k]} * b[k * n + column];
    c[row * n + column] = sum;
}
