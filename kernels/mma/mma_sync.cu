// One warp does with ldmatrix and mma.sync the product that wgmma gives to four, so that both read
// the same bytes of shared memory for it.
#include "kernels/mma/tile.cuh"

constexpr int A_FRAGMENTS = MMA_M / 16;

// Adds 16 rows of A times 8 of B to four sums per lane.
static __device__ void multiply([[maybe_unused]] float *sums, [[maybe_unused]] uint4 a,
                                [[maybe_unused]] uint2 b) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
}

// `address` is that of the lane's row in the first 16, and the next 16 lie `pitch` bytes further.
template <int Count>
static __device__ void load_b(uint2 (&b)[Count], uint32_t address, uint32_t pitch) {
    if constexpr (Count == 1) {
        const uint4 words = load_matrices<2>(address);
        b[0] = {words.x, words.y};
    } else {
#pragma unroll
        for (int i = 0; i < Count; i += 2) {
            const uint4 words = load_matrices<4>(address + i / 2 * pitch);
            b[i] = {words.x, words.y};
            b[i + 1] = {words.z, words.w};
        }
    }
}

template <int N, int APlace, int BPlace>
static __global__ __launch_bounds__(MMA_MAX_THREADS, 1) void mma_sync(const MmaJob job) {
    __shared__ __align__(TILE_ALIGNMENT) uint4 tiles[(MMA_M + N) * ROW_BYTES / CHUNK_BYTES];
    uint4 *const a_tile = tiles, *const b_tile = tiles + MMA_M * ROW_BYTES / CHUNK_BYTES;
    stage_tile(a_tile, job.a, job.layout, MMA_M);
    stage_tile(b_tile, job.b, job.layout, N);
    uint4 a[A_FRAGMENTS];
    uint2 b[N / 8];
#pragma unroll
    for (int i = 0; i < A_FRAGMENTS; i++)
        a[i] = a_fragment(job.a, 16 * i);
#pragma unroll
    for (int i = 0; i < N / 8; i++)
        b[i] = {fragment_word(job.b, 8 * i, 0), fragment_word(job.b, 8 * i, 1)};

    // Each eight lanes name the rows of one 8 x 8 matrix, in the order of the fragment's registers.
    const int lane = threadIdx.x % WARP;
    const uint32_t pitch = 16 * job.layout.panel_bytes;
    uint32_t a_steps[MMA_STEPS], b_steps[MMA_STEPS];
#pragma unroll
    for (int step = 0; step < MMA_STEPS; step++) {
        a_steps[step] =
            shared_address(a_tile) +
            tile_offset(job.layout, MMA_M, lane % 16, step * STEP_BYTES + lane / 16 * CHUNK_BYTES);
        b_steps[step] =
            shared_address(b_tile) + tile_offset(job.layout, N, (lane % 8 + lane / 16 * 8) % N,
                                                 step * STEP_BYTES + lane / 8 % 2 * CHUNK_BYTES);
    }
    float sums[A_FRAGMENTS][N / 2] = {};

    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
#pragma unroll
        for (int step = 0; step < MMA_STEPS; step++) {
            if constexpr (BPlace == MMA_SHARED)
                load_b(b, b_steps[step] += job.zero, pitch);
            if constexpr (APlace == MMA_SHARED) {
                a_steps[step] += job.zero;
#pragma unroll
                for (int i = 0; i < A_FRAGMENTS; i++)
                    a[i] = load_matrices<4>(a_steps[step] + i * pitch);
            }
#pragma unroll
            for (int i = 0; i < A_FRAGMENTS * N / 8; i++)
                multiply(sums[i / (N / 8)] + i % (N / 8) * 4, a[i / (N / 8)], b[i % (N / 8)]);
        }
    }
    stop_clock(start, job.clocks);

    uint32_t share = 0;
#pragma unroll
    for (int i = 0; i < A_FRAGMENTS; i++)
        share += weighted_sum<N>(sums[i], 16 * i);
    put_checksum(job.out, share);
}

cudaError_t mma_sync_launch(const MmaJob *job) {
    return with_constant<8, 16, 32, MMA_SYNC_MAX_N>(job->n, [&](auto n) {
        return with_constant<MMA_SHARED, MMA_REGISTERS>(job->a_place, [&](auto a_place) {
            return with_constant<MMA_SHARED, MMA_REGISTERS>(job->b_place, [&](auto b_place) {
                return launch(mma_sync<CONSTANT(n), CONSTANT(a_place), CONSTANT(b_place)>,
                              {job->blocks, job->warps * WARP}, *job);
            });
        });
    });
}
