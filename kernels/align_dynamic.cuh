// The alignment of one extern array changes every kernel in its file, so each gets a file of its
// own, which sets ALIGNMENT and includes this.
#pragma once

#include "kernels/align.cuh"

extern __shared__ __align__(ALIGNMENT)
uint32_t dynamic_words[];

template <int Alignment, int Before>
static __global__ __launch_bounds__(FULL_BLOCK) void align_dynamic(const AlignJob job) {
    time_declared(job, dynamic_words, occupy_static_bytes<Before>());
}

static cudaError_t launch_dynamic(const AlignJob &job) {
    return with_constant<ALIGN_STATIC_BYTES>(job.offset, [&](auto before) {
        return launch(align_dynamic<ALIGNMENT, CONSTANT(before)>,
                      {job.blocks, FULL_BLOCK, 4 * ALIGN_IMAGE_WORDS}, job);
    });
}
