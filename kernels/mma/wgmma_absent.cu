// In place of wgmma.cu, in a build that leaves sm_90 out.
#include "kernels/mma/mma.h"

cudaError_t wgmma_launch(const MmaJob *) {
    return cudaErrorNoKernelImageForDevice;
}
