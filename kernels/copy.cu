#include "kernels/copy.h"
#include "kernels/tensor_copy.cuh"

extern __shared__ __align__(16) char copy_memory[];

constexpr int CHUNKS_PER_THREAD = COPY_TILE_BYTES / COPY_CHUNK / COPY_THREADS;
constexpr int MAX_THREADS = COPY_THREADS + COPY_DEPTH * WARP;

// One thread's part in filling tiles. `slot` is the tile's number modulo Depth, and is known when
// the kernel is compiled. With a Depth of 0 only the waiting is left.
template <int Method, int Depth> struct Filler {
    static constexpr int buffers = Method == COPY_LOADS ? COPY_LOAD_BUFFERS : COPY_ASYNC_BUFFERS;
    static constexpr int slots = Depth ? Depth : 1;
    const CopyJob &job;
    const CUtensorMap &map;
    uint32_t first_buffer, first_barrier;
    int buffer_bytes;
    int sources[CHUNKS_PER_THREAD], destinations[CHUNKS_PER_THREAD];
    uint4 held[slots][CHUNKS_PER_THREAD];

    __device__ uint32_t buffer(unsigned tile) const {
        return first_buffer + tile % buffers * buffer_bytes;
    }

    __device__ uint32_t barrier(unsigned tile) const {
        return first_barrier + tile % buffers * sizeof(uint64_t);
    }

    // Tensor copies have warps of their own, one for each slot, so that no reader is kept from its
    // barrier by starting them. A slot's warp joins the readers at that slot's barrier.
    __device__ void produce(int slot) const {
        const CopyLayout &layout = job.layout;
#pragma unroll 1
        for (int tile = slot; tile < job.tiles; tile += slots) {
            if (elect_one_lane()) {
                const CopyOrigin origin = copy_tile_origin(&layout, blockIdx.x + tile);
                uint32_t address = buffer(tile);
                barrier_expect(barrier(tile), Depth ? COPY_TILE_BYTES : 0);
#pragma unroll 1
                for (int byte = 0; Depth && byte < layout.row_bytes; byte += layout.strip_bytes)
#pragma unroll 1
                    for (int row = 0; row < layout.rows; row += job.box_rows) {
                        copy_box(address, &map, origin.row + row, origin.byte + byte,
                                 barrier(tile));
                        address += job.box_rows * layout.strip_bytes;
                    }
            }
            __syncwarp();
            meet_producer(slot);
        }
    }

    static __device__ void meet_producer(int slot) {
        asm volatile("bar.sync %0, %1;" ::"r"(1 + slot), "n"(COPY_THREADS + WARP) : "memory");
    }

    __device__ void start([[maybe_unused]] int tile, [[maybe_unused]] int slot) {
        if constexpr (Method != COPY_TENSOR && Depth > 0) {
            const CopyOrigin origin = copy_tile_origin(&job.layout, blockIdx.x + tile);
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
            wait_for_groups<slots - 1>();
        } else if constexpr (Depth > 0) {
#pragma unroll
            for (int i = 0; i < CHUNKS_PER_THREAD; i++)
                shared_store<COPY_CHUNK>(buffer(tile) + destinations[i], held[slot][i]);
        }
        if constexpr (Method == COPY_TENSOR)
            meet_producer(slot);
        else
            __syncthreads();
    }

    // Returns the sum of the word at `sample` in each tile.
    __device__ uint32_t read_tiles(int sample) {
        uint32_t sum = 0;
#pragma unroll
        for (int slot = 0; slot < slots; slot++)
            start(slot, slot);
#pragma unroll 1
        for (int first = 0; first < job.tiles; first += slots) {
#pragma unroll
            for (int slot = 0; slot < slots; slot++) {
                finish(first + slot, slot);
                start(first + slot + slots, slot);
                sum += Depth ? shared_load<4>(buffer(first + slot) + sample).x : 1;
            }
        }
        return sum;
    }
};

// Of the word with this number, counted row by row.
static __device__ int word_offset(const CopyLayout &layout, int word) {
    return copy_tile_offset(&layout, 4 * word / layout.row_bytes, 4 * word % layout.row_bytes);
}

// Left to itself on Volta, ptxas spills to make room for a second block.
#if __CUDA_ARCH__ == 700
#define COPY_BOUNDS __launch_bounds__(MAX_THREADS, 1)
#else
#define COPY_BOUNDS __launch_bounds__(MAX_THREADS)
#endif

template <int Method, int Depth>
static __global__ COPY_BOUNDS void copy_tiles(const CopyJob job,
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
    // The shuffle tells the compiler that a warp stays together.
    const int producer = __shfl_sync(ALL_LANES, int(threadIdx.x) / WARP, 0) - COPY_THREADS / WARP;
    uint32_t sum = 0;

    const long long start = start_clock();
    if (producer < 0)
        sum = filler.read_tiles(sample);
    else if constexpr (Method == COPY_TENSOR)
        filler.produce(producer);
    stop_clock(start, job.clocks);

    if (producer >= 0)
        return;
#pragma unroll 1
    for (int i = threadIdx.x; Depth && i < COPY_TILE_BYTES / 4; i += COPY_THREADS)
        sum +=
            shared_load<4>(filler.buffer(job.tiles - 1) + word_offset(layout, i)).x * (2 * i + 1);
    job.out[blockIdx.x * COPY_THREADS + threadIdx.x] = sum;
}

cudaError_t copy_launch(const CopyJob *job) {
    CUtensorMap map = {};
    const int producers = job->method == COPY_TENSOR ? max(job->depth, 1) : 0;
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
                          {job->blocks, COPY_THREADS + producers * WARP, copy_shared_bytes(job)},
                          *job, map);
        });
    });
}
