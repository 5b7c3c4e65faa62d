#define ALIGNMENT 16
#include "kernels/align_dynamic.cuh"

cudaError_t align_dynamic16_launch(const AlignJob *job) {
    return launch_dynamic(*job);
}
