// Checks and plans a request with weights. It needs no CUDA.
#pragma once

#include "kernels/histogram/job.h"
#include "kernels/histogram/weighted/pass.h"

typedef struct {
    WeightedPass pass; // the first; it has no pointers yet
    // Whether that pass can count too. If not, counts are left to the kernels that only count.
    bool can_count;
    size_t scratch_bytes;
    size_t sorting_bytes; // of those, what comes before the totals
} WeightedPlan;

// The totals start with Totals.used and WeightedPass.reports, in this many bytes.
enum { TOTALS_HEADER_BYTES = SCRATCH_ALIGNMENT };

// Only a request that is to run needs pointers.
smemhist_status weighted_check(const smemhist_request *request, bool to_run);

WeightedPlan weighted_plan(const smemhist_request *request, const Binning *binning,
                           const HistogramDevice *device);

// The size of request->exact_sums.
size_t weighted_exact_sums_bytes(const smemhist_request *request);
