#include "kernels/shared_ops.cuh"
#include "tests/gpu/mishap.h"

static __global__ void misbehave(int offset, long long spin_cycles, uint32_t *out) {
    __shared__ __align__(16) uint32_t words[4];
    for (const long long start = clock64(); clock64() - start < spin_cycles;) {
    }
    shared_store<16>(shared_address(words), {3, 4, 0, 0});
    *out = word_sum(shared_load<8>(shared_address(words) + offset));
}

cudaError_t mishap_launch(Mishap mishap, uint32_t *out) {
    return launch(misbehave, {1, 1}, mishap == MISHAP_MISALIGNED ? 4 : 0,
                  mishap == MISHAP_SLOW ? 6000000000 : 0, out);
}
