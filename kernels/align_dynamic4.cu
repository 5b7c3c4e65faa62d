#define ALIGNMENT 4
#include "kernels/align_dynamic.cuh"

cudaError_t align_dynamic4_launch(const AlignJob *job) {
    return launch_dynamic(*job);
}
