// Runs the kernels of tiles.cuh under the layouts that trace suggested, which the test writes to
// suggested.cuh as TRANSPOSE_1, TRANSPOSE_2 and so on. With an argument it also times them.
#include "suggested.cuh"
#include "tiles.cuh"

#include <string.h>

#define TEXT_OF(...) #__VA_ARGS__
#define LAYOUT(name, expression)                                                                   \
    struct name {                                                                                  \
        static constexpr const char *text = TEXT_OF(expression);                                   \
        static constexpr __host__ __device__ int at(int i) {                                       \
            return expression;                                                                     \
        }                                                                                          \
    }

LAYOUT(Transpose1, TRANSPOSE_1);
LAYOUT(Transpose2, TRANSPOSE_2);
LAYOUT(Sgemm1, SGEMM_1);
LAYOUT(Sgemm2, SGEMM_2);
LAYOUT(Matrix1, MATRIX_TILE_1);
LAYOUT(Matrix2, MATRIX_TILE_2);

static int n;
static float *in, *out;

template <typename Layout> static void run_transpose() {
    transpose<Layout><<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n);
}

template <typename Layout> static void run_sgemm() {
    sgemm<Layout><<<dim3(n / 64, n / 64), 256>>>(in, in, out, n);
}

template <typename Layout> static void run_matrix_tile() {
    matrix_tile<Layout><<<n * n / 2048, 128>>>((uint4 *)in, (uint32_t *)out);
}

static void *result_of(void (*run)()) {
    void *result = malloc(n * n * sizeof *out);
    CHECK(cudaMemset(out, 0xff, n * n * sizeof *out));
    run();
    finish();
    CHECK(cudaMemcpy(result, out, n * n * sizeof *out, cudaMemcpyDeviceToHost));
    return result;
}

static void compare(const char *kernel, const char *layout, void (*plain)(), void (*changed)(),
                    bool timed) {
    void *expected = result_of(plain), *found = result_of(changed);
    if (memcmp(expected, found, n * n * sizeof *out) != 0) {
        fprintf(stderr, "%s gives another result under %s\n", kernel, layout);
        exit(1);
    }
    free(expected);
    free(found);
    if (timed) {
        const float before = median_microseconds(plain), after = median_microseconds(changed);
        printf("%-12s %-22s %8.1f us -> %8.1f us\n", kernel, layout, before, after);
    }
}

int main(int argc, char **) {
    const bool timed = argc > 1;
    n = timed ? 4096 : 512;
    in = random_array<float>(n * n);
    out = random_array<float>(n * n);
#define COMPARE(kernel, Layout)                                                                    \
    compare(#kernel, Layout::text, run_##kernel<Plain>, run_##kernel<Layout>, timed)
    COMPARE(transpose, Transpose1);
    COMPARE(transpose, Transpose2);
    COMPARE(sgemm, Sgemm1);
    COMPARE(sgemm, Sgemm2);
    COMPARE(matrix_tile, Matrix1);
    COMPARE(matrix_tile, Matrix2);
}
