// The requests to a region, on which layouts are scored.
#pragma once

#include "harness/trace/flat_layout.h"
#include "harness/trace/regions.h"

typedef struct {
    Request request;
    const Sample *sample;
    Rule rule;
    double weight; // the requests that it stands for
} Access;

typedef struct {
    Access *accesses; // shuffled, so that the first few are a fair sample
    size_t count;
    int element; // bytes, as far as the accesses show
    int granule; // bytes that must stay together
    int64_t start, bytes;
    double unsampled_waste; // of instructions whose samples show no conflict
    double ideal;           // of the accesses
} Workload;

// With `split`, wide loads and stores become one access for each element. Free the accesses.
Workload make_workload(const Trace *trace, const Region *region, bool split);
// The access's conflicts under the layout, times its weight.
double weighted_conflicts(const Workload *workload, const Access *access, const FlatLayout *layout);
