// The second kernel of a partition. The sort has seen every item, so this can share out the
// buckets, and clear only what the weights can reach of the totals, or find that they need none.
#include "kernels/histogram/weighted/sorted.cuh"

// In vectors for each bin: clearing its totals, adding to them and reading them again.
constexpr uint32_t TOTALS_COST = 2;

// The greatest and the mean of the buckets' costs. By the whole block, once.
struct Costs {
    uint32_t most, mean;

    __device__ Costs(uint32_t own, uint32_t buckets) {
        __shared__ uint32_t warps_most[WARP], warps_sum[WARP];
        const uint32_t greatest = warp_max(own), sum = warp_add(own);
        if (threadIdx.x % WARP == 0) {
            warps_most[threadIdx.x / WARP] = greatest;
            warps_sum[threadIdx.x / WARP] = sum;
        }
        __syncthreads();
        most = warp_max(warps_most[threadIdx.x % WARP]);
        mean = warp_add(warps_sum[threadIdx.x % WARP]) / buckets;
    }

    __device__ bool are_even(uint32_t allowance) const {
        return most <= mean + mean / 32 + allowance;
    }
};

static __device__ void clear_totals(const WeightedPass &pass, uint32_t channel, uint32_t reached) {
    const ChannelTotals totals = ChannelTotals::of(pass.totals, channel);
    const uint32_t used = pass.totals.used[channel];
    const LimbRange ready = limbs_of(used, pass.totals);
    const LimbRange all = limbs_of(used | reached, pass.totals);
    if (pass.sorting.may_round)
        clear_cells(totals.rows, totals.bins);
#pragma unroll 1
    for (int limb = all.begin; limb < all.end; limb++)
        if (limb < ready.begin || limb >= ready.end)
            clear_cells(totals.limb(0, limb), totals.bins);
}

static __global__ ONE_BLOCK_PER_SM void
weighted_prepare(const HistogramJob, const WeightedPass pass, const Sorted sorted) {
    __shared__ uint32_t sums[WARP];
    SortingHeader *header = pass.sorting.header;
    const WeightFormat format = weight_format(pass.weight_bytes);
    const uint32_t words_allowed = words_that_fit(&pass, sorted.buckets);
    const uint32_t totals_cost = TOTALS_COST * kept_bins(&pass, sorted.buckets);
    let_next_kernel_start();
    wait_for_earlier_kernels();
    if (all_is_exchanged(&pass))
        return;
    const BucketTotal total = header->growing[threadIdx.x];
    const Exponents exponents = header->exponents[sorted.channel];
    const Costs costs(cost_of(total), sorted.buckets);
    // A bucket's cost is at least its vectors.
    const Window rounded =
        pass.sorting.may_round && !exchanged_items(&pass) && costs.are_even(totals_cost)
            ? window_for_all(exponents, costs.most * ITEMS_PER_VECTOR, words_allowed, format)
            : Window{};
    if (blockIdx.x == 0) {
        header->cost_before[threadIdx.x] =
            sum_before(total.vectors ? cost_of(total) + 2 * EDGE_COST : 0, sums);
        header->totals[threadIdx.x] = total;
        if (threadIdx.x == 0) {
            header->rounded[sorted.channel] = rounded;
            header->is_even = costs.are_even(0);
        }
    }
    if (!rounded.words)
        clear_totals(pass, sorted.channel, reached_limbs(exponents, format));
}

cudaError_t weighted_prepare_launch(const HistogramJob *job, const WeightedPass *pass,
                                    uint32_t channel) {
    return launch_job(weighted_prepare, {job->shape.device.sms, FULL_BLOCK}, Start::EARLY, *job,
                      *pass, Sorted(*job, *pass, channel));
}
