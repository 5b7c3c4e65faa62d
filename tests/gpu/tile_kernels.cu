// Times real kernels on the layouts of a 32x32 float tile that `smembench fix` lists. The test
// writes them into layouts.inc, as LAYOUT(kernel, number, "name", extra bytes, index expression).
#include "check.cuh"

#include <algorithm>
#include <vector>

constexpr int TILE = 32, SIDE = 2048, TRANSPOSE_ROWS = 8;

struct Plain {
    static constexpr int floats = TILE * TILE;
    __device__ static int at(int row, int col) {
        return row * TILE + col;
    }
};

// C = A B^T. B's tile is transposed when it is stored, or else when it is read.
template <class A, class B, bool transposing_store>
__global__ void sgemm(const float *a, const float *b, float *c) {
    __shared__ __align__(16) float as[A::floats];
    __shared__ __align__(16) float bs[B::floats];
    const int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int first = 0; first < SIDE; first += TILE) {
        as[A::at(y, x)] = a[(blockIdx.y * TILE + y) * SIDE + first + x];
        bs[transposing_store ? B::at(x, y) : B::at(y, x)] =
            b[(blockIdx.x * TILE + y) * SIDE + first + x];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++)
            sum += as[A::at(y, k)] * bs[transposing_store ? B::at(k, x) : B::at(x, k)];
        __syncthreads();
    }
    c[(blockIdx.y * TILE + y) * SIDE + blockIdx.x * TILE + x] = sum;
}

template <class T> __global__ void transpose(const float *a, const float *, float *c) {
    __shared__ __align__(16) float tile[T::floats];
    const int x = threadIdx.x, y = threadIdx.y;
    for (int j = 0; j < TILE; j += TRANSPOSE_ROWS)
        tile[T::at(y + j, x)] = a[(blockIdx.y * TILE + y + j) * SIDE + blockIdx.x * TILE + x];
    __syncthreads();
    for (int j = 0; j < TILE; j += TRANSPOSE_ROWS)
        c[(blockIdx.x * TILE + y + j) * SIDE + blockIdx.y * TILE + x] = tile[T::at(x, y + j)];
}

using Kernel = void (*)(const float *, const float *, float *);
static std::vector<float> a(SIDE *SIDE), b(SIDE *SIDE), c(SIDE *SIDE);
static float *device_a, *device_b, *device_c;
constexpr size_t BYTES = sizeof(float) * SIDE * SIDE;

// The inputs are small whole numbers, so the sums are exact.
static bool is_right(bool product) {
    check(cudaMemcpy(c.data(), device_c, BYTES, cudaMemcpyDeviceToHost));
    for (int i = 0; i < SIDE * SIDE; i += product ? 1021 : 1) {
        const int row = i / SIDE, col = i % SIDE;
        float wanted = product ? 0 : a[col * SIDE + row];
        for (int k = 0; product && k < SIDE; k++)
            wanted += a[row * SIDE + k] * b[col * SIDE + k];
        if (c[i] != wanted)
            return false;
    }
    return true;
}

static void measure(const char *name, const char *layout, Kernel kernel, bool product) {
    const int launches = product ? 1 : 50;
    const dim3 grid(SIDE / TILE, SIDE / TILE), block(TILE, product ? TILE : TRANSPOSE_ROWS);
    cudaEvent_t start, stop;
    cudaFuncAttributes attributes;
    std::vector<float> times(11);
    check(cudaFuncGetAttributes(&attributes, kernel));
    // A swizzle's addresses can take more registers than a block of this size may have.
    if (attributes.maxThreadsPerBlock < int(block.x * block.y)) {
        std::printf("%s\t%s\t%d\t\ttoo many registers\n", name, layout, attributes.numRegs);
        return;
    }
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    check(cudaMemset(device_c, 0xff, BYTES));
    for (float &milliseconds : times) {
        check(cudaEventRecord(start));
        for (int i = 0; i < launches; i++)
            kernel<<<grid, block>>>(device_a, device_b, device_c);
        check(cudaGetLastError());
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaEventElapsedTime(&milliseconds, start, stop));
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    std::sort(times.begin(), times.end());
    std::printf("%s\t%s\t%d\t%.2f\t%s\n", name, layout, attributes.numRegs,
                times[times.size() / 2] * 1000 / launches, is_right(product) ? "right" : "wrong");
}

// These name the kernels for the layout L.
#define TRANSPOSE transpose<L>, false
#define SGEMM_READ sgemm<Plain, L, false>, true
#define SGEMM_STORE sgemm<Plain, L, true>, true
#define SGEMM_BOTH sgemm<L, L, false>, true

#define LAYOUT(kernel, number, name, extra_bytes, index)                                           \
    struct Layout##number {                                                                        \
        static constexpr int floats = TILE * TILE + (extra_bytes) / 4;                             \
        __device__ static int at(int row, int col) {                                               \
            return index;                                                                          \
        }                                                                                          \
    };
#include "layouts.inc"
#undef LAYOUT

int main() {
    for (int i = 0; i < SIDE * SIDE; i++) {
        a[i] = float(std::rand() % 17 - 8);
        b[i] = float(std::rand() % 17 - 8);
    }
    check(cudaMalloc(&device_a, BYTES));
    check(cudaMalloc(&device_b, BYTES));
    check(cudaMalloc(&device_c, BYTES));
    check(cudaMemcpy(device_a, a.data(), BYTES, cudaMemcpyHostToDevice));
    check(cudaMemcpy(device_b, b.data(), BYTES, cudaMemcpyHostToDevice));
#define LAYOUT(kernel, number, name, extra_bytes, index)                                           \
    {                                                                                              \
        using L = Layout##number;                                                                  \
        measure(#kernel, name, kernel);                                                            \
    }
#include "layouts.inc"
}
