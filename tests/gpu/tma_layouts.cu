// Fills a 16x128 tile with TMA in each of its modes, and looks for every element at the index that
// `smembench fix` gives. The test writes those into layouts.inc.
#include "check.cuh"

#include <cuda.h>
#include <cudaTypedefs.h>

constexpr int ROWS = 16, COLS = 128, ELEMENTS = ROWS * COLS;

__device__ __align__(128) short source[ELEMENTS];
__device__ short copied[ELEMENTS];

__global__ void copy_tile(const __grid_constant__ CUtensorMap map, int box_cols) {
    __shared__ __align__(1024) short tile[ELEMENTS];
    __shared__ unsigned long long barrier;
    const unsigned at = unsigned(__cvta_generic_to_shared(&barrier));
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at), "r"(2 * ELEMENTS)
                 : "memory");
    for (int col = 0; col < COLS; col += box_cols)
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1, {%2, %3}], [%4];" ::"r"(
                         unsigned(__cvta_generic_to_shared(tile + col * ROWS))),
                     "l"(&map), "r"(col), "r"(0), "r"(at)
                     : "memory");
    int done = 0;
    for (int tries = 0; !done && tries < 1000000; tries++)
        asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; "
                     "selp.b32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(at)
                     : "memory");
    for (int i = 0; i < ELEMENTS; i++)
        copied[i] = done ? tile[i] : -1;
}

static CUtensorMap make_map(int mode_bytes) {
    void *encode = nullptr;
    void *address = nullptr;
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000,
                                           cudaEnableDefault));
    check(cudaGetSymbolAddress(&address, source));
    const cuuint64_t sizes[] = {COLS, ROWS}, strides[] = {COLS * sizeof(short)};
    const cuuint32_t box[] = {cuuint32_t(mode_bytes / sizeof(short)), ROWS}, steps[] = {1, 1};
    const CUtensorMapSwizzle mode = mode_bytes == 32   ? CU_TENSOR_MAP_SWIZZLE_32B
                                    : mode_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                                       : CU_TENSOR_MAP_SWIZZLE_128B;
    CUtensorMap map;
    if (!encode || reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
                       &map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, address, sizes, strides, box, steps,
                       CU_TENSOR_MAP_INTERLEAVE_NONE, mode, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                       CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
        check(cudaErrorInvalidValue);
    return map;
}

// `name` is such as "TMA 64B".
static void try_layout(const char *name, int (*index)(int row, int col)) {
    const int mode_bytes = std::atoi(name + sizeof "TMA");
    short values[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = short(i);
    check(cudaMemcpyToSymbol(source, values, sizeof values));
    copy_tile<<<1, 1>>>(make_map(mode_bytes), mode_bytes / int(sizeof(short)));
    check(cudaGetLastError());
    check(cudaMemcpyFromSymbol(values, copied, sizeof values));
    bool right = true;
    for (int i = 0; i < ELEMENTS; i++)
        right &= values[index(i / COLS, i % COLS)] == i;
    std::printf("%d %s\n", mode_bytes, right ? "right" : "wrong");
}

int main() {
#define LAYOUT(kernel, number, name, extra_bytes, index)                                           \
    try_layout(name, [](int row, int col) { return index; });
#include "layouts.inc"
}
