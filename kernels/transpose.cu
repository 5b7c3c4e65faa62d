#include "kernels/common.cuh"
#include "kernels/transpose.h"

constexpr int TILE = 64;
constexpr int THREADS = 512;
constexpr int ROWS_PER_STEP = THREADS / TILE;

// A column of the plain tile lies in one bank. Padding shifts each row by a word or an element;
// the swizzle does as much with an XOR and no extra memory.
template <typename T, int Variant> struct Tile {
    static constexpr int shift = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
    static constexpr int pitch = TILE + (Variant == TRANSPOSE_PADDED ? shift : 0);
    T elements[TILE * pitch];

    __device__ T &at(int row, int col) {
        return elements[row * pitch +
                        (Variant == TRANSPOSE_SWIZZLED ? col ^ (row * shift % TILE) : col)];
    }
};

template <typename T, int Variant>
static __global__ __launch_bounds__(THREADS) void transpose(const TransposeJob job) {
    const T *in = static_cast<const T *>(job.in);
    T *out = static_cast<T *>(job.out);
    const uint32_t first_row = blockIdx.x * TILE, first_col = blockIdx.y * TILE;
    const int x = threadIdx.x % TILE, y = threadIdx.x / TILE;
    // All loads are issued before the first is used.
    T held[TILE / ROWS_PER_STEP];
#pragma unroll
    for (int i = 0; i < TILE / ROWS_PER_STEP; i++) {
        const uint32_t row = first_row + y + i * ROWS_PER_STEP, col = first_col + x;
        held[i] = row < job.rows && col < job.cols ? in[row * job.cols + col] : T{};
    }
    if constexpr (Variant == TRANSPOSE_NAIVE) {
#pragma unroll
        for (int i = 0; i < TILE / ROWS_PER_STEP; i++) {
            const uint32_t row = first_row + y + i * ROWS_PER_STEP, col = first_col + x;
            if (row < job.rows && col < job.cols)
                out[col * job.rows + row] = held[i];
        }
    } else {
        __shared__ Tile<T, Variant> tile;
#pragma unroll
        for (int i = 0; i < TILE / ROWS_PER_STEP; i++)
            tile.at(y + i * ROWS_PER_STEP, x) = held[i];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < TILE / ROWS_PER_STEP; i++) {
            const uint32_t row = first_row + x, col = first_col + y + i * ROWS_PER_STEP;
            const T element = tile.at(x, y + i * ROWS_PER_STEP);
            if (row < job.rows && col < job.cols)
                out[col * job.rows + row] = element;
        }
    }
}

template <typename T> static __device__ T element_at(uint32_t index, uint32_t seed) {
    return static_cast<T>(uint64_t{seeded_word(index, ~seed)} << 32 | seeded_word(index, seed));
}

template <typename T> static __global__ void fill_matrix(const TransposeJob job) {
    for (uint32_t i = thread_in_grid(); i < job.rows * job.cols; i += gridDim.x * blockDim.x)
        static_cast<T *>(job.in)[i] = element_at<T>(i, job.seed);
}

template <typename T> static __global__ void count_mistakes(const TransposeJob job) {
    uint32_t mistakes = 0;
    for (uint32_t i = thread_in_grid(); i < job.rows * job.cols; i += gridDim.x * blockDim.x) {
        const uint32_t source =
            job.variant == TRANSPOSE_COPY ? i : i % job.rows * job.cols + i / job.rows;
        mistakes += static_cast<const T *>(job.out)[i] != element_at<T>(source, job.seed);
    }
    if (mistakes)
        atomicAdd(job.mistakes, mistakes);
}

template <typename Use> static cudaError_t with_element(const TransposeJob &job, Use use) {
    if (job.element_bytes == 2)
        return use(uint16_t{});
    return job.element_bytes == 4 ? use(uint32_t{}) : use(uint64_t{});
}

cudaError_t transpose_fill_launch(const TransposeJob *job) {
    return with_element(*job, [&](auto element) {
        return launch(fill_matrix<decltype(element)>, {1024, 256}, *job);
    });
}

cudaError_t transpose_check_launch(const TransposeJob *job) {
    const cudaError_t status = cudaMemsetAsync(job->mistakes, 0, sizeof *job->mistakes);
    return status != cudaSuccess ? status : with_element(*job, [&](auto element) {
        return launch(count_mistakes<decltype(element)>, {1024, 256}, *job);
    });
}

cudaError_t transpose_launch(const TransposeJob *job) {
    if (job->variant == TRANSPOSE_COPY)
        return cudaMemcpyAsync(job->out, job->in,
                               size_t{job->rows} * job->cols * job->element_bytes,
                               cudaMemcpyDeviceToDevice);
    const dim3 grid((job->rows + TILE - 1) / TILE, (job->cols + TILE - 1) / TILE);
    return with_element(*job, [&](auto element) {
        return with_constant<TRANSPOSE_NAIVE, TRANSPOSE_TILE, TRANSPOSE_PADDED, TRANSPOSE_SWIZZLED>(
            job->variant, [&](auto variant) {
                transpose<decltype(element), CONSTANT(variant)><<<grid, THREADS>>>(*job);
                return cudaGetLastError();
            });
    });
}
