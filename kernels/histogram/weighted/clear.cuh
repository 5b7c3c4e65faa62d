// What the first kernel of a call clears.
#pragma once

#include "kernels/histogram/weighted/sorting.h"
#include "kernels/histogram/weighted/totals.cuh"

// By the whole grid.
__device__ inline void clear_for_call(const HistogramJob &job, const WeightedPass &pass) {
    const size_t cells = static_cast<size_t>(pass.cleared_rows) * pass.totals.bins;
#pragma unroll 1
    for (uint32_t channel = 0; channel < pass.channels; channel++)
        clear_cells(ChannelTotals::of(pass.totals, channel).rows, cells);
    if (pass.sorting.threads)
        clear_global(reinterpret_cast<uint32_t *>(pass.sorting.header),
                     offsetof(SortingHeader, totals) / 4);
    if (cells || pass.sorting.may_round)
        clear_global(pass.totals.used, SMEMHIST_MAX_CHANNELS);
    if (thread_in_grid() == 0 && job.verdict)
        *pass.reports = 0;
    if (job.accumulate)
        return;
    clear_global(static_cast<uint32_t *>(pass.counts),
                 job.binning.all_counts * (pass.count_bytes / 4));
    if (thread_in_grid() == 0 && job.ignored)
        *job.ignored = 0;
}
