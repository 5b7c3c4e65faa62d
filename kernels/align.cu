#include "kernels/align.cuh"

#include <type_traits>

// The offset arrives at run time: with a known base the compiler would widen the loads itself.
template <int Width, int Piece>
static __global__ __launch_bounds__(FULL_BLOCK) void align_offset(const AlignJob job) {
    __shared__ __align__(128) uint32_t words[ALIGN_IMAGE_WORDS];
    const uint32_t address = shared_address(words) + job.offset + threadIdx.x % WARP * Width;
    time_elements(job, words, [=](uint32_t) {
        uint32_t sum = 0;
#pragma unroll
        for (int part = 0; part < Width; part += Piece)
            sum += word_sum(shared_load<Piece>(address + part));
        return sum;
    });
}

struct Packed {
    uint32_t x, y, z;
};

struct __align__(16) Padded {
    uint32_t x, y, z, unused;
};

template <int Kind>
static __global__ __launch_bounds__(FULL_BLOCK) void align_record(const AlignJob job) {
    __shared__ __align__(128) uint32_t words[ALIGN_IMAGE_WORDS];
    time_elements(job, words, [&](uint32_t element) {
        if constexpr (Kind == RECORD_SEPARATE) {
            return words[element] + words[WARP + element] + words[2 * WARP + element];
        } else {
            using Record = std::conditional_t<Kind == RECORD_STRUCT12, Packed, Padded>;
            const Record record = reinterpret_cast<const Record *>(words)[element];
            return record.x + record.y + record.z;
        }
    });
}

template <int Alignment, int Before>
static __global__ __launch_bounds__(FULL_BLOCK) void align_static(const AlignJob job) {
    const uint32_t damage = occupy_static_bytes<Before>();
    __shared__ __align__(Alignment) uint32_t words[ALIGN_IMAGE_WORDS];
    time_declared(job, words, damage);
}

cudaError_t align_offset_launch(const AlignJob *job) {
    return with_constant<1, 2, 4, 8, 16>(job->width, [&](auto width) {
        return with_constant<1, 2, 4, 8, 16>(job->piece, [&](auto piece) {
            if constexpr (CONSTANT(piece) <= CONSTANT(width))
                return launch(align_offset<CONSTANT(width), CONSTANT(piece)>,
                              {job->blocks, FULL_BLOCK}, *job);
            else
                return cudaErrorInvalidValue;
        });
    });
}

cudaError_t align_record_launch(const AlignJob *job) {
    return with_constant<RECORD_STRUCT12, RECORD_STRUCT16, RECORD_SEPARATE>(
        job->record, [&](auto kind) {
            return launch(align_record<CONSTANT(kind)>, {job->blocks, FULL_BLOCK}, *job);
        });
}

cudaError_t align_static_launch(const AlignJob *job) {
    return with_constant<4, 16, 128>(job->alignment, [&](auto alignment) {
        return with_constant<ALIGN_STATIC_BYTES>(job->offset, [&](auto before) {
            return launch(align_static<CONSTANT(alignment), CONSTANT(before)>,
                          {job->blocks, FULL_BLOCK}, *job);
        });
    });
}
