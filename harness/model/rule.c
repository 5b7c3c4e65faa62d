#include "harness/model/rule.h"

#include "harness/base/error.h"

#include <stddef.h>

const char *const evidence_names[] = {
    [EVIDENCE_MEASURED] = "measured",
    [EVIDENCE_INFERRED] = "inferred",
    [EVIDENCE_ASSUMED] = "assumed",
    [EVIDENCE_LEARNED] = "learned",
    NULL,
};

// An architecture, by how it differs from sm_90.
typedef struct {
    int arch;
    Evidence evidence;
    int min_cycles, load_cycles_per_wavefront; // 1 if left out
    bool inc_is_add;
    const char *basis;
} Entry;

// In rising order. docs/bank-rule.md names the sources of other people's figures.
static const Entry entries[] = {
    {.arch = 60,
     .evidence = EVIDENCE_ASSUMED,
     .inc_is_add = true,
     .basis = "Assumed to be sm_90's rule, which fits one published count; inc compiles as add."},
    {.arch = 61,
     .evidence = EVIDENCE_ASSUMED,
     .inc_is_add = true,
     .basis = "Assumed to be sm_90's rule; inc compiles as add."},
    {.arch = 70,
     .evidence = EVIDENCE_INFERRED,
     .inc_is_add = true,
     .basis = "Inferred from other people's timings of loads; stores and atomics are assumed to "
              "be as on sm_90, but inc compiles as add."},
    {.arch = 75,
     .evidence = EVIDENCE_INFERRED,
     .load_cycles_per_wavefront = 2,
     .inc_is_add = true,
     .basis = "Inferred from other people's figures, in which loads get 64 bytes per clock and "
              "16-byte stores 112; inc compiles as add."},
    {.arch = 80,
     .evidence = EVIDENCE_INFERRED,
     .basis = "Inferred from other people's timings of loads; stores and atomics are assumed to "
              "be as on sm_90."},
    {.arch = 86,
     .evidence = EVIDENCE_INFERRED,
     .min_cycles = 2,
     .basis = "Inferred from other people's timings of stores on an RTX 3060, none of which is "
              "under 2 cycles."},
    {.arch = 87, .evidence = EVIDENCE_ASSUMED, .basis = "Assumed to be sm_80's rule."},
    {.arch = 89,
     .evidence = EVIDENCE_INFERRED,
     .min_cycles = 2,
     .basis = "Inferred from other people's timings of loads on an RTX 4090, none of which is "
              "under 2 cycles."},
    {.arch = 90,
     .evidence = EVIDENCE_MEASURED,
     .basis = "Measured by this project on H100 and H200, with the clock and the counters."},
    {.arch = 100, .evidence = EVIDENCE_ASSUMED, .basis = "Assumed to be sm_90's rule."},
    {.arch = 103, .evidence = EVIDENCE_ASSUMED, .basis = "Assumed to be sm_90's rule."},
    {.arch = 110, .evidence = EVIDENCE_ASSUMED, .basis = "Assumed to be sm_90's rule."},
    {.arch = 120,
     .evidence = EVIDENCE_INFERRED,
     .min_cycles = 2,
     .basis = "Inferred from other people's figures for an RTX 5060, where 4-byte accesses get "
              "half the bandwidth of wide ones, as on sm_89."},
    {.arch = 121,
     .evidence = EVIDENCE_ASSUMED,
     .min_cycles = 2,
     .basis = "Assumed to be sm_120's rule."},
};

static const Entry *nearest_entry(int arch) {
    const Entry *entry = entries;
    while (entry + 1 < entries + COUNT_OF(entries) && entry[1].arch <= arch)
        entry++;
    return entry;
}

Rule rule_for_arch(int arch) {
    const Entry *entry = nearest_entry(arch);
    return (Rule){
        .arch = arch,
        .evidence = entry->arch == arch ? entry->evidence : EVIDENCE_ASSUMED,
        .min_cycles = entry->min_cycles ? entry->min_cycles : 1,
        .load_cycles_per_wavefront =
            entry->load_cycles_per_wavefront ? entry->load_cycles_per_wavefront : 1,
        .store_cycles_per_wavefront = 1,
        .group_lanes_4 = 32,
        .group_lanes_8 = 16,
        .group_lanes_16 = 8,
        .pairs_merge = true,
        .inc_merges = !entry->inc_is_add,
        .bypass_known = entry->arch == arch && entry->evidence == EVIDENCE_MEASURED,
    };
}

const char *rule_basis(const Rule *rule) {
    const Entry *entry = nearest_entry(rule->arch);
    if (rule->evidence == EVIDENCE_LEARNED)
        return "Learned from a run's banks and pattern rows; what they leave open is as in the "
               "built-in rule.";
    return entry->arch == rule->arch
               ? entry->basis
               : "Assumed to be the rule of the nearest earlier architecture that has one.";
}
