// What comes before and after the summing: clearing the totals, and rounding them.
#include "kernels/histogram/weighted/clear.cuh"
#include "kernels/histogram/weighted/kernels.h"

constexpr int FINISH_THREADS = 128;
// As many as an SM holds at once. More would take long to start even if they had nothing to do.
constexpr int FINISH_BLOCKS_PER_SM = 8;

static __global__ __launch_bounds__(FULL_BLOCK) void weighted_clear(const HistogramJob job,
                                                                    const WeightedPass pass) {
    let_next_kernel_start();
    clear_for_call(job, pass);
}

// The bits of the double nearest to the bin's sum plus the double with the bits `old`.
static __device__ uint64_t round_bin(ChannelTotals totals, uint32_t bin, LimbRange used,
                                     uint64_t old) {
    constexpr int loads_in_flight = 8;
    const WeightFormat format = weight_format(sizeof old);
    const uint32_t specials = *totals.specials(bin) | weight_specials(old, format);
    const Term term = weight_term(old, format);
    const LimbRange all =
        old << 1 ? LimbRange{min(used.begin, term.limb), max(used.end, term.limb + format.digits)}
                 : used;
    Rounder rounder = rounder_from(all.begin);
#pragma unroll 1
    for (int first = all.begin; first < all.end; first += loads_in_flight) {
        int64_t limbs[loads_in_flight];
        const int64_t *limb = totals.limb(bin, first);
#pragma unroll
        for (int i = 0; i < loads_in_flight; i++, limb += totals.bins)
            limbs[i] = first + i >= used.begin && first + i < used.end ? *limb : 0;
#pragma unroll
        for (int i = 0; i < loads_in_flight; i++)
            if (first + i < all.end)
                rounder_take(&rounder, limbs[i] + (old ? term_at(term, first + i) : 0));
    }
    return rounder_finish(&rounder, specials);
}

// No weight reaches the last limb, so it gains at most 1 for each weight, and never needs a carry.
static __device__ void carry_bin(ChannelTotals totals, uint32_t bin, LimbRange used) {
    int64_t carry = 0;
    for (int limb = used.begin; limb < used.end - 1; limb++)
        *totals.limb(bin, limb) = take_digit(*totals.limb(bin, limb), &carry);
    if (carry)
        *totals.limb(bin, used.end - 1) += carry;
}

// With no old sums to add, it takes far fewer registers and instructions.
template <bool AddsOld>
static __global__ void weighted_finish(const HistogramJob, const WeightedPass pass, Finish finish) {
    const uint32_t channel = blockIdx.x % pass.channels;
    wait_for_earlier_kernels();
    if (all_is_exchanged(&pass) ||
        (pass.sorting.may_round && pass.sorting.header->rounded[channel].words))
        return;
    const ChannelTotals totals = ChannelTotals::of(pass.totals, channel);
    const LimbRange used = limbs_of(pass.totals.used[channel], pass.totals);
    uint64_t *sums = reinterpret_cast<uint64_t *>(pass.sums) + channel * pass.sums_stride;
#pragma unroll 1
    for (uint32_t bin = blockIdx.x / pass.channels * FINISH_THREADS + threadIdx.x;
         bin < pass.summed_bins; bin += gridDim.x / pass.channels * FINISH_THREADS) {
        if (finish.round)
            sums[bin] = round_bin(totals, bin, used, AddsOld ? sums[bin] : 0);
        if (finish.carry)
            carry_bin(totals, bin, used);
        if (finish.clear) {
            *totals.specials(bin) = 0;
            for (int limb = used.begin; limb < used.end; limb++)
                *totals.limb(bin, limb) = 0;
        }
    }
}

cudaError_t weighted_clear_launch(const HistogramJob *job, const WeightedPass *pass) {
    const size_t cells = static_cast<size_t>(pass->cleared_rows) * pass->totals.bins;
    const size_t most = cells * pass->channels + (pass->count_bytes ? job->binning.all_counts : 0);
    // The next kernel cannot start before every block has, so there is at most one for each SM.
    const int blocks = min(most / FULL_BLOCK + 1, static_cast<size_t>(job->shape.device.sms));
    return launch_job(weighted_clear, {blocks, FULL_BLOCK}, Start::AFTER_EARLIER_WORK, *job, *pass);
}

cudaError_t weighted_finish_launch(const HistogramJob *job, const WeightedPass *pass,
                                   Finish finish) {
    const uint32_t resident = job->shape.device.sms * FINISH_BLOCKS_PER_SM / pass->channels;
    const int blocks = min((pass->summed_bins - 1) / FINISH_THREADS + 1, resident) * pass->channels;
    return launch_job(finish.add_old ? weighted_finish<true> : weighted_finish<false>,
                      {blocks, FINISH_THREADS}, Start::EARLY, *job, *pass, finish);
}
