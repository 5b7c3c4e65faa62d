#include "kernels/histogram/weighted/queue.h"

#include "kernels/histogram/launch.h"
#include "kernels/histogram/weighted/kernels.h"
#include "kernels/histogram/weighted/sorting.h"

#include <cuda_runtime_api.h>

// Sets the keys and weights of one launch, from item number `first` and channel `channel` on.
static void point_at_items(const smemhist_request *request, uint32_t channel, size_t first,
                           HistogramJob *job, WeightedPass *pass) {
    const size_t left = request->count - first;
    job->keys = (const char *)request->keys + first * job->binning.key_bytes;
    const size_t most = pass->sorting.threads ? (size_t)pass->sorting.tiles * tile_items(pass)
                                              : MAX_KEYS_PER_LAUNCH;
    job->count = left < most ? left : most;
    pass->sorting.first_item = first;
    uintptr_t addresses = (uintptr_t)job->keys;
    for (uint32_t i = 0; i < pass->channels; i++) {
        pass->weights[i] =
            (const char *)request->weights[channel + i] + first * pass->weight_stride;
        addresses |= (uintptr_t)pass->weights[i];
    }
    pass->in_vectors = !job->binning.has_bounds && job->binning.key_bytes >= 4 &&
                       pass->weight_stride == pass->weight_bytes && addresses % 16 == 0;
}

static cudaError_t queue_partition(HistogramJob job, const WeightedPass *pass) {
    cudaError_t error = cudaSuccess;
    for (uint32_t channel = 0; error == cudaSuccess && channel < pass->channels; channel++) {
        error = weighted_sort_launch(&job, pass, channel);
        if (error == cudaSuccess)
            error = weighted_prepare_launch(&job, pass, channel);
        if (error == cudaSuccess)
            error = weighted_buckets_launch(&job, pass, channel);
        job.ignored = NULL;
    }
    return error;
}

// A limb has room for the additions of the longest launch, so the totals are carried that often.
static cudaError_t queue_sums(const smemhist_request *request, uint32_t channel, HistogramJob job,
                              WeightedPass pass) {
    cudaError_t error = cudaSuccess;
    size_t carried = 0;
    for (size_t first = 0; error == cudaSuccess && first < request->count; first += job.count) {
        point_at_items(request, channel, first, &job, &pass);
        if (first + job.count - carried > MAX_KEYS_PER_LAUNCH) {
            error = weighted_finish_launch(&job, &pass, (Finish){.carry = true});
            carried = first;
        }
        if (error == cudaSuccess)
            error = pass.sorting.threads ? queue_partition(job, &pass)
                                         : weighted_sum_launch(&job, &pass);
    }
    return error;
}

// The passes share the totals, which each leaves clear for the next.
static cudaError_t queue_pass(const smemhist_request *request, uint32_t channel, uint32_t first_bin,
                              const HistogramJob *job, WeightedPass pass) {
    const uint32_t left = request->bins - first_bin;
    const uint32_t reached = job->binning.bins > first_bin ? job->binning.bins - first_bin : 0;
    const bool is_last = channel + pass.channels == request->channels && left <= pass.totals.bins;
    pass.totals.first_bin = first_bin;
    pass.sums = request->sums + (size_t)channel * request->bins + first_bin;
    pass.summed_bins = left < pass.totals.bins ? left : pass.totals.bins;
    pass.reached_bins = reached < pass.summed_bins ? reached : pass.summed_bins;
    const Finish finish = {.round = true,
                           .add_old = job->accumulate && !request->exact_sums,
                           .carry = request->exact_sums != NULL,
                           .clear = !is_last};
    const cudaError_t error =
        reached && !job->shape.one_launch ? queue_sums(request, channel, *job, pass) : cudaSuccess;
    return error != cudaSuccess ? error : weighted_finish_launch(job, &pass, finish);
}

// The GPU is idle while the host queues a call that it will wait for, so then each launch counts.
static bool can_sum_first(const smemhist_request *request, const HistogramJob *job,
                          const WeightedPass *pass) {
    return job->verdict && !pass->sorting.threads && pass->totals.bins >= request->bins &&
           request->count <= MAX_KEYS_PER_LAUNCH;
}

// It clears what the others add to. Afterwards shape.one_launch says whether it sums every item
// too.
static cudaError_t queue_first_kernel(const smemhist_request *request, HistogramJob *job,
                                      WeightedPass *pass) {
    job->shape.one_launch = can_sum_first(request, job, pass);
    HistogramJob first = *job;
    point_at_items(request, 0, 0, &first, pass);
    first.count = request->count;
    pass->sums = request->sums;
    if (job->shape.one_launch || (pass->sorting.after_exchange && pass->in_vectors)) {
        const cudaError_t error = job->shape.one_launch ? weighted_sum_launch(&first, pass)
                                                        : weighted_exchange_launch(&first, pass);
        if (!histogram_was_refused(error))
            return error;
    }
    job->shape.one_launch = false;
    pass->sorting.after_exchange = false;
    return weighted_clear_launch(job, pass);
}

cudaError_t weighted_queue(const smemhist_request *request, const WeightedPlan *plan,
                           HistogramJob job) {
    job.accumulate = request->flags & SMEMHIST_ADD;
    job.ignored = plan->can_count || !request->counts ? request->ignored : NULL;
    char *scratch = plan->scratch_bytes
                        ? (char *)job.scratch + -(uintptr_t)job.scratch % SCRATCH_ALIGNMENT
                        : NULL;
    char *start = request->exact_sums ? request->exact_sums : scratch + plan->sorting_bytes;
    WeightedPass pass = plan->pass;
    pass.sorting.header = (SortingHeader *)scratch;
    pass.counts = request->counts;
    pass.reports = (uint64_t *)(start + TOTALS_HEADER_BYTES) - 1;
    pass.totals.used = (uint32_t *)start;
    pass.totals.rows = (int64_t *)(start + TOTALS_HEADER_BYTES);
    cudaError_t error = queue_first_kernel(request, &job, &pass);
    for (uint32_t channel = 0; channel < request->channels; channel += pass.channels)
        for (uint32_t bin = 0; error == cudaSuccess && bin < request->bins;
             bin += pass.totals.bins) {
            error = queue_pass(request, channel, bin, &job, pass);
            job.ignored = NULL;
            job.verdict = NULL;
        }
    return error;
}
