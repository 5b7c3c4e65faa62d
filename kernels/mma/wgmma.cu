// This file alone is built for sm_90a, whose code runs on no other architecture.
#include "kernels/mma/tile.cuh"

// The PTX manual's "Matrix Descriptor Format". Addresses and offsets count 16-byte chunks.
static __device__ uint64_t describe(const uint4 *tile, MmaLayout layout, int rows, int step) {
    const uint64_t mode = layout.panel_bytes == 128  ? 1
                          : layout.panel_bytes == 64 ? 2
                          : layout.panel_bytes == 32 ? 3
                                                     : 0;
    const uint64_t start =
        (shared_address(tile) + tile_offset(layout, rows, 0, step * STEP_BYTES)) / CHUNK_BYTES;
    // From a row's first chunk to its second, which are neighbours in a swizzled panel.
    const uint64_t leading_offset = layout.swizzle_mask ? 1 : rows;
    // From eight rows to the next eight.
    const uint64_t stride_offset = 8 * layout.panel_bytes / CHUNK_BYTES;
    return (start & 0x3fff) | leading_offset << 16 | stride_offset << 32 | mode << 62;
}

// The instruction names each of a thread's N / 2 sums. The operands are listed before them, as if
// they were outputs too, so that their numbers are the same for every N.
#define NAMES_8 "%6,%7,%8,%9"
#define NAMES_16 NAMES_8 ",%10,%11,%12,%13"
#define NAMES_32 NAMES_16 ",%14,%15,%16,%17,%18,%19,%20,%21"
#define NAMES_64 NAMES_32 ",%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37"
#define NAMES_128                                                                                  \
    NAMES_64 ",%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53"                    \
             ",%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,%68,%69"
#define NAMES_256                                                                                  \
    NAMES_128 ",%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85"                   \
              ",%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101"                 \
              ",%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117"   \
              ",%118,%119,%120,%121,%122,%123,%124,%125,%126,%127,%128,%129,%130,%131,%132,%133"
#define SUMS_8(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_8(i), SUMS_8(i + 4)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 8)
#define SUMS_64(i) SUMS_32(i), SUMS_32(i + 16)
#define SUMS_128(i) SUMS_64(i), SUMS_64(i + 32)
#define SUMS_256(i) SUMS_128(i), SUMS_128(i + 64)

// After A and B: add to the sums, negate neither, and transpose neither of those in shared memory.
#define WGMMA(N, OPERANDS)                                                                         \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #N "k16.f32.f16.f16 {" NAMES_##N              \
                 "}, " OPERANDS ";"                                                                \
                 : "+l"(a_tile), "+l"(b_tile), "+r"(a.x), "+r"(a.y), "+r"(a.z), "+r"(a.w),         \
                   SUMS_##N(0)::"memory")
#define DEFINE_MULTIPLY(N)                                                                         \
    template <int APlace>                                                                          \
    static __device__ void multiply(float(&sums)[N / 2], uint4 a, uint64_t a_tile,                 \
                                    uint64_t b_tile) {                                             \
        if constexpr (APlace == MMA_SHARED)                                                        \
            WGMMA(N, "%0, %1, 1, 1, 1, 0, 0");                                                     \
        else                                                                                       \
            WGMMA(N, "{%2,%3,%4,%5}, %1, 1, 1, 1, 0");                                             \
    }
DEFINE_MULTIPLY(8)
DEFINE_MULTIPLY(16)
DEFINE_MULTIPLY(32)
DEFINE_MULTIPLY(64)
DEFINE_MULTIPLY(128)
DEFINE_MULTIPLY(256)

// Keeps the compiler from moving a use of the sums across this point.
template <int Count> static __device__ void pin(float (&sums)[Count]) {
#pragma unroll
    for (int i = 0; i < Count; i++)
        asm volatile("" : "+f"(sums[i])::"memory");
}

template <int N, int APlace>
static __global__ __launch_bounds__(MMA_MAX_THREADS, 1) void wgmma(const MmaJob job) {
    __shared__ __align__(TILE_ALIGNMENT) uint4 tiles[(MMA_M + N) * ROW_BYTES / CHUNK_BYTES];
    uint4 *const a_tile = tiles, *const b_tile = tiles + MMA_M * ROW_BYTES / CHUNK_BYTES;
    stage_tile(a_tile, job.a, job.layout, MMA_M);
    stage_tile(b_tile, job.b, job.layout, N);
    // The tensor cores read shared memory through the async proxy.
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    const int row = threadIdx.x / WARP % MMA_WARPGROUP * 16;
    const uint4 a = APlace == MMA_REGISTERS ? a_fragment(job.a, row) : uint4{};
    uint64_t a_steps[MMA_STEPS], b_steps[MMA_STEPS];
#pragma unroll
    for (int step = 0; step < MMA_STEPS; step++) {
        a_steps[step] = describe(a_tile, job.layout, MMA_M, step);
        b_steps[step] = describe(b_tile, job.layout, N, step);
    }
    float sums[N / 2] = {};
    pin(sums);

    const long long start = start_clock();
#pragma unroll 1
    for (int round = 0; round < job.rounds; round++) {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int step = 0; step < MMA_STEPS; step++)
            multiply<APlace>(sums, a, a_steps[step], b_steps[step]);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        // This round runs on while the next is issued.
        asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(sums);
    stop_clock(start, job.clocks);
    put_checksum(job.out, weighted_sum<N>(sums, row));
}

cudaError_t wgmma_launch(const MmaJob *job) {
    return with_constant<8, 16, 32, 64, 128, MMA_MAX_N>(job->n, [&](auto n) {
        return with_constant<MMA_SHARED, MMA_REGISTERS>(job->a_place, [&](auto a_place) {
            return launch(wgmma<CONSTANT(n), CONSTANT(a_place)>, {job->blocks, job->warps * WARP},
                          *job);
        });
    });
}
