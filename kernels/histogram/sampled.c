// Between a few slices and many, no one kernel suits all keys. The host cannot wait for a look at
// them, so it queues every candidate, and those that the sample did not choose return at once.
#include "kernels/histogram/launch.h"
#include "kernels/histogram/plan.h"

#include <cuda_runtime_api.h>

cudaError_t histogram_sampled_launch(const HistogramJob *job) {
    const HistogramChoices choices = histogram_choices(job);
    const unsigned candidates = 1U << choices.for_few_rows | 1U << choices.for_equal_keys |
                                1U << choices.for_common_row | 1U << choices.otherwise;
    HistogramJob candidate = *job;
    candidate.choice = &partition_header(job)->choice;
    cudaError_t error = histogram_sample_launch(&candidate, choices);
    candidate.accumulate = true;
    for (HistogramKernel kernel = 0; error == cudaSuccess && candidates >> kernel; kernel++)
        if (candidates >> kernel & 1 && histogram_shape(kernel, &candidate, &job->shape.device))
            error = histogram_launcher(kernel)(&candidate);
    return error;
}
