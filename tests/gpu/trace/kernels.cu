// Kernels of the kinds that people write, each launched once, to compare with Nsight Compute.
#include "tiles.cuh"

// A warp spans two rows of this block.
__global__ void transpose_doubles(const double *in, double *out, int n) {
    __shared__ double tile[16][16];
    const int x = threadIdx.x, y = threadIdx.y, left = 16 * blockIdx.x, top = 16 * blockIdx.y;
    tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    out[(left + y) * n + top + x] = tile[x][y];
}

__global__ void reduce_interleaved(const float *in, float *out) {
    __shared__ float sums[256];
    sums[threadIdx.x] = in[256 * blockIdx.x + threadIdx.x];
    for (unsigned step = 1; step < 256; step *= 2) {
        __syncthreads();
        const unsigned i = 2 * step * threadIdx.x;
        if (i < 256)
            sums[i] += sums[i + step];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void reduce_sequential(const float *in, float *out) {
    extern __shared__ float partial[];
    partial[threadIdx.x] = in[blockDim.x * blockIdx.x + threadIdx.x];
    for (unsigned step = blockDim.x / 2; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            partial[threadIdx.x] += partial[threadIdx.x + step];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = partial[0];
}

// Blelloch's exclusive scan of 512 elements.
__global__ void scan(const int *in, int *out) {
    __shared__ int tree[512];
    const int t = threadIdx.x;
    for (int i = t; i < 512; i += 256)
        tree[i] = in[512 * blockIdx.x + i];
    for (int span = 1; span < 512; span *= 2) {
        __syncthreads();
        if (t < 256 / span)
            tree[span * (2 * t + 2) - 1] += tree[span * (2 * t + 1) - 1];
    }
    if (t == 0)
        tree[511] = 0;
    for (int span = 256; span; span /= 2) {
        __syncthreads();
        if (t < 256 / span) {
            const int left = span * (2 * t + 1) - 1, right = left + span, kept = tree[left];
            tree[left] = tree[right];
            tree[right] += kept;
        }
    }
    __syncthreads();
    for (int i = t; i < 512; i += 256)
        out[512 * blockIdx.x + i] = tree[i];
}

// Radix 2, on 512 points.
__global__ void fft(const float2 *in, float2 *out) {
    __shared__ float2 points[512];
    const int t = threadIdx.x;
    for (int i = t; i < 512; i += 256)
        points[__brev(i) >> 23] = in[512 * blockIdx.x + i];
    for (int half = 1; half < 512; half *= 2) {
        __syncthreads();
        const int i = t / half * 2 * half + t % half;
        float s, c;
        sincospif(-(float)(t % half) / half, &s, &c);
        const float2 u = points[i], v = points[i + half];
        const float2 w = {c * v.x - s * v.y, c * v.y + s * v.x};
        points[i] = {u.x + w.x, u.y + w.y};
        points[i + half] = {u.x - w.x, u.y - w.y};
    }
    __syncthreads();
    for (int i = t; i < 512; i += 256)
        out[512 * blockIdx.x + i] = points[i];
}

__global__ void histogram(const int *keys, int *out, int n) {
    __shared__ int counts[256], weights[256];
    counts[threadIdx.x] = weights[threadIdx.x] = 0;
    __syncthreads();
    for (int i = 256 * blockIdx.x + threadIdx.x; i < n; i += 256 * gridDim.x) {
        atomicAdd(&counts[keys[i]], 1);
        atomicAdd(&weights[keys[i]], i);
    }
    __syncthreads();
    atomicAdd(&out[threadIdx.x], counts[threadIdx.x] + weights[threadIdx.x]);
}

// One warp, so that a retry loop takes the same turns in every run.
__global__ void other_atomics(const int *keys, int *out) {
    __shared__ int words[256];
    __shared__ float sums[256];
    __shared__ unsigned long long longs[256];
    for (int i = threadIdx.x; i < 256; i += 32)
        words[i] = sums[i] = longs[i] = 0;
    for (int i = threadIdx.x; i < 1024; i += 32) {
        const int key = keys[i];
        __syncwarp();
        int found = atomicMax(&words[key], i);
        found += atomicOr(&words[key], i);
        found += atomicInc((unsigned *)&words[key], 100);
        found += atomicExch(&words[key], i);
        found += atomicCAS(&words[key], i, key);
        found += atomicExch(&longs[key], i);
        found += atomicCAS(&longs[key], i, key);
        out[i] = found + atomicAdd(&sums[key], 1.0f);
    }
}

__global__ void divergent(const int *in, int *out) {
    __shared__ volatile int table[1024];
    const int t = threadIdx.x, value = in[256 * blockIdx.x + t];
    for (int i = t; i < 1024; i += 256)
        table[i] = value;
    __syncthreads();
    int sum = 0;
    if (t % 3 == 0) {
        for (int i = 0; i < t % 7; i++)
            sum += table[(16 * t + i) % 1024];
    } else if (value < 100) {
        sum = table[4 * t] * table[1023 - t];
    }
    out[256 * blockIdx.x + t] = sum;
}

__global__ void narrow_elements(const uint8_t *in, uint16_t *out) {
    __shared__ uint8_t bytes[16][64];
    __shared__ uint16_t pairs[64][16];
    const int x = threadIdx.x, y = threadIdx.y;
    bytes[y][x] = in[1024 * blockIdx.x + 64 * y + x];
    __syncthreads();
    pairs[x][y] = bytes[x % 16][4 * y + x / 16];
    __syncthreads();
    out[1024 * blockIdx.x + 64 * y + x] = pairs[4 * y + x / 16][x % 16];
}

__global__ void matrix_forms(uint32_t *out) {
#if __CUDA_ARCH__ >= 900
    __shared__ uint4 rows[128];
    const uint32_t lane = threadIdx.x, at = shared_address(&rows[4 * lane]);
    uint32_t r[3];
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%1,%1,%1};" ::"r"(at),
                 "r"(lane)
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                 : "=r"(r[0]), "=r"(r[1])
                 : "r"(at)
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(r[2])
                 : "r"(at)
                 : "memory");
    out[lane] = r[0] + r[1] + r[2];
#endif
}

#define COPY(cache, bytes, to, from)                                                               \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], " #bytes                            \
                 ";" ::"r"(shared_address(to)),                                                    \
                 "l"(from)                                                                         \
                 : "memory")

__global__ void async_copies(const float4 *in, float *out) {
#if __CUDA_ARCH__ >= 800
    __shared__ float words[1024];
    __shared__ float4 cached[512], uncached[1024];
    const int t = threadIdx.x;
    in += 256 * blockIdx.x;
    COPY("ca", 4, &words[t], (const float *)in + t);
    COPY("ca", 4, &words[256 + t % 32 * 8 + t / 32], (const float *)in + t);
    COPY("ca", 8, &words[512 + 2 * t], (const float2 *)in + t);
    COPY("ca", 16, &cached[2 * t], in + t);
    COPY("ca", 4, &cached[2 * t + 1], in + t);
    COPY("cg", 16, &uncached[t], in + t);
    COPY("cg", 16, &uncached[256 + t + t / 8], in + t);
    COPY("cg", 16, &uncached[768 + (t ^ t / 8 % 8)], in + t % 4 + t / 4 % 32 * 8);
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    out[256 * blockIdx.x + t] = words[4 * t] + cached[2 * t].y + uncached[255 - t].w;
#endif
}

int main() {
    enum { N = 1 << 20 };
    float *floats = random_array<float>(N);
    int *ints = random_array<int>(N);
    void *out = random_array<float>(N);
    transpose<Plain><<<dim3(32, 32), dim3(32, 8)>>>(floats, (float *)out, 1024);
    transpose_doubles<<<dim3(32, 32), dim3(16, 16)>>>((double *)floats, (double *)out, 512);
    sgemm<Plain><<<dim3(8, 8), 256>>>(floats, floats, (float *)out, 512);
    reduce_interleaved<<<N / 256, 256>>>(floats, (float *)out);
    reduce_sequential<<<N / 256, 256, 256 * sizeof(float)>>>(floats, (float *)out);
    scan<<<N / 512, 256>>>(ints, (int *)out);
    fft<<<N / 1024, 256>>>((float2 *)floats, (float2 *)out);
    histogram<<<256, 256>>>(ints, (int *)out, N);
    other_atomics<<<1, 32>>>(ints, (int *)out);
    divergent<<<N / 256, 256>>>(ints, (int *)out);
    narrow_elements<<<1024, dim3(64, 16)>>>((uint8_t *)ints, (uint16_t *)out);
    matrix_tile<Plain><<<512, 128>>>((uint4 *)ints, (uint32_t *)out);
    matrix_forms<<<1, 32>>>((uint32_t *)out);
    async_copies<<<1024, 256>>>((float4 *)floats, (float *)out);
    finish();
}
