#include "kernels/copy.h"
#include "kernels/tensor_copy.cuh"

extern __shared__ __align__(16) char copy_memory[];

constexpr int CHUNKS_PER_THREAD = COPY_TILE_BYTES / COPY_CHUNK / COPY_THREADS;

// One thread's part in filling tiles. `slot` is the tile's number modulo Depth, and is known when
// the kernel is compiled. With a Depth of 0 only the waiting is left.
template <int Method, int Depth> struct Filler {
    static constexpr int buffers = Method == COPY_LOADS ? COPY_LOAD_BUFFERS : COPY_ASYNC_BUFFERS;
    const CopyJob &job;
    const CUtensorMap &map;
    uint32_t first_buffer, first_barrier;
    int buffer_bytes;
    int sources[CHUNKS_PER_THREAD], destinations[CHUNKS_PER_THREAD];
    uint4 held[Depth ? Depth : 1][CHUNKS_PER_THREAD];

    __device__ uint32_t buffer(unsigned tile) const {
        return first_buffer + tile % buffers * buffer_bytes;
    }

    __device__ uint32_t barrier(unsigned tile) const {
        return first_barrier + tile % buffers * sizeof(uint64_t);
    }

    __device__ void start_boxes(int tile, CopyOrigin origin) const {
        const int strip_bytes = job.layout.strip_bytes;
        uint32_t address = buffer(tile);
        barrier_expect(barrier(tile), Depth ? COPY_TILE_BYTES : 0);
#pragma unroll 1
        for (int byte = 0; Depth && byte < job.layout.row_bytes; byte += strip_bytes)
#pragma unroll 1
            for (int row = 0; row < job.layout.rows; row += job.box_rows) {
                copy_box(address, &map, origin.row + row, origin.byte + byte, barrier(tile));
                address += job.box_rows * strip_bytes;
            }
    }

    __device__ void start(int tile, [[maybe_unused]] int slot) {
        const CopyOrigin origin = copy_tile_origin(&job.layout, blockIdx.x + tile);
        if constexpr (Method == COPY_TENSOR) {
            if (threadIdx.x == 0 && tile < job.tiles)
                start_boxes(tile, origin);
        } else if constexpr (Depth > 0) {
            const char *corner = job.matrix + origin.row * COPY_MATRIX_PITCH + origin.byte;
#pragma unroll
            for (int i = 0; i < CHUNKS_PER_THREAD && tile < job.tiles; i++)
                if constexpr (Method == COPY_LOADS)
                    held[slot][i] = __ldcg(reinterpret_cast<const uint4 *>(corner + sources[i]));
                else
                    copy_async<COPY_CHUNK, Method == COPY_CG>(buffer(tile) + destinations[i],
                                                              corner + sources[i]);
        }
        if constexpr (Method == COPY_CA || Method == COPY_CG)
            commit_copies();
    }

    // Afterwards the tile is whole, and no thread still reads an earlier one.
    __device__ void finish(int tile, [[maybe_unused]] int slot) const {
        if constexpr (Method == COPY_TENSOR) {
            barrier_wait(barrier(tile), tile / buffers % 2);
        } else if constexpr (Method != COPY_LOADS) {
            wait_for_groups<Depth ? Depth - 1 : 0>();
        } else if constexpr (Depth > 0) {
#pragma unroll
            for (int i = 0; i < CHUNKS_PER_THREAD; i++)
                shared_store<COPY_CHUNK>(buffer(tile) + destinations[i], held[slot][i]);
        }
        __syncthreads();
    }
};

// Of the word with this number, counted row by row.
static __device__ int word_offset(const CopyLayout &layout, int word) {
    return copy_tile_offset(&layout, 4 * word / layout.row_bytes, 4 * word % layout.row_bytes);
}

template <int Method, int Depth>
static __global__ __launch_bounds__(COPY_THREADS,
                                    1) void copy_tiles(const CopyJob job,
                                                       const GRID_CONSTANT CUtensorMap map) {
    __shared__ uint64_t barriers[COPY_ASYNC_BUFFERS];
    const CopyLayout &layout = job.layout;
    Filler<Method, Depth> filler = {job, map};
    filler.first_buffer =
        (shared_address(copy_memory) + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
    filler.first_barrier = shared_address(barriers);
    filler.buffer_bytes = copy_buffer_bytes(&layout);
#pragma unroll
    for (int i = 0; i < CHUNKS_PER_THREAD; i++) {
        const int byte = (i * COPY_THREADS + threadIdx.x) * COPY_CHUNK;
        filler.sources[i] = byte / layout.row_bytes * COPY_MATRIX_PITCH + byte % layout.row_bytes;
        filler.destinations[i] = word_offset(layout, byte / 4);
    }
    if (Method == COPY_TENSOR && threadIdx.x < filler.buffers)
        barrier_create(filler.barrier(threadIdx.x));
    const int sample = word_offset(layout, threadIdx.x * COPY_SAMPLE_STEP);
    constexpr int slots = Depth ? Depth : 1;
    uint32_t sum = 0;

    const long long start = start_clock();
#pragma unroll
    for (int slot = 0; slot < slots; slot++)
        filler.start(slot, slot);
#pragma unroll 1
    for (int first = 0; first < job.tiles; first += slots) {
#pragma unroll
        for (int slot = 0; slot < slots; slot++) {
            filler.finish(first + slot, slot);
            filler.start(first + slot + slots, slot);
            sum += Depth ? shared_load<4>(filler.buffer(first + slot) + sample).x : 1;
        }
    }
    stop_clock(start, job.clocks);

#pragma unroll 1
    for (int i = threadIdx.x; Depth && i < COPY_TILE_BYTES / 4; i += COPY_THREADS)
        sum +=
            shared_load<4>(filler.buffer(job.tiles - 1) + word_offset(layout, i)).x * (2 * i + 1);
    job.out[thread_in_grid()] = sum;
}

cudaError_t copy_launch(const CopyJob *job) {
    CUtensorMap map = {};
    if (job->method == COPY_TENSOR) {
        const cudaError_t status = describe_tensor(
            &map, {job->matrix, COPY_MATRIX_ROWS, COPY_MATRIX_ROW_BYTES, COPY_MATRIX_PITCH},
            job->box_rows, job->layout.strip_bytes, job->layout.swizzle_bytes);
        if (status != cudaSuccess)
            return status;
    }
    return with_constant<COPY_LOADS, COPY_CA, COPY_CG, COPY_TENSOR>(job->method, [&](auto method) {
        return with_constant<0, 1, COPY_DEPTH>(job->depth, [&](auto depth) {
            return launch(copy_tiles<CONSTANT(method), CONSTANT(depth)>,
                          {job->blocks, COPY_THREADS, copy_shared_bytes(job)}, *job, map);
        });
    });
}
