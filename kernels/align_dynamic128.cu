#define ALIGNMENT 128
#include "kernels/align_dynamic.cuh"

cudaError_t align_dynamic128_launch(const AlignJob *job) {
    return launch_dynamic(*job);
}
