// What really happens after each classic mistake. A fault is the expected finding here, so it makes
// an ok row; only a fixed twin that is not right fails. It is in no preset, because GPU faults
// reach the system log, which cluster health checks read.
#include "bench/pitfalls/spec.h"

const char *const pitfall_outcomes[] = {[RIGHT] = "right",
                                        [SILENTLY_RIGHT] = "silently right",
                                        [SILENTLY_WRONG] = "silently wrong",
                                        [REFUSED] = "refused at launch",
                                        [OTHER_ERROR] = "another CUDA error",
                                        // These are found by their names.
                                        "cudaErrorIllegalAddress",
                                        "cudaErrorMisalignedAddress",
                                        "cudaErrorLaunchFailure",
                                        "cudaErrorIllegalInstruction",
                                        "cudaErrorInvalidAddressSpace",
                                        NULL};

static const char *const fixes[] = {
    [PITFALL_NO_LAUNCH_BYTES] = "pass the array's bytes as the launch's third argument",
    [PITFALL_ELEMENTS_NOT_BYTES] = "multiply the count by sizeof the element",
    [PITFALL_MIB_FOR_KIB] = "the size is in bytes and for one block: 12 << 10",
    [PITFALL_ALIASED_EXTERNS] = "declare one extern array and carve the others out of it",
    [PITFALL_ODD_DOUBLE] = "round each offset up to its type's alignment",
    [PITFALL_NO_BARRIER] = "put __syncthreads() between the writes and the reads",
    [PITFALL_EARLY_RETURN] = "guard the work with an if, and let every thread clear and merge",
    [PITFALL_NO_OPT_IN] = "set cudaFuncAttributeMaxDynamicSharedMemorySize first",
    [PITFALL_EMPTY_HEAP] = "allocate with cudaMalloc before the launch",
    [PITFALL_HALF_COUNTERS] = "count in integers",
    [PITFALL_UNSYNCHRONISED_MAP] = "synchronise before the host reads",
    NULL,
};

static const Axis axes[] = {
    [MISTAKE] =
        {.name = "mistake",
         .title = "Mistake",
         .help = "the mistake that is made; bench/pitfalls/README.md describes each",
         .kind = AXIS_CHOICE,
         .choices = CHOICES(
             [PITFALL_NO_LAUNCH_BYTES] = "no_launch_bytes",
             [PITFALL_ELEMENTS_NOT_BYTES] = "elements_not_bytes",
             [PITFALL_MIB_FOR_KIB] = "mib_for_kib", [PITFALL_ALIASED_EXTERNS] = "aliased_externs",
             [PITFALL_ODD_DOUBLE] = "odd_double", [PITFALL_NO_BARRIER] = "no_barrier",
             [PITFALL_EARLY_RETURN] = "early_return", [PITFALL_NO_OPT_IN] = "no_opt_in",
             [PITFALL_EMPTY_HEAP] = "empty_heap", [PITFALL_HALF_COUNTERS] = "half_counters",
             [PITFALL_UNSYNCHRONISED_MAP] = "unsynchronised_map"),
         .labels = CHOICES(
             [PITFALL_NO_LAUNCH_BYTES] = "no size in the launch",
             [PITFALL_ELEMENTS_NOT_BYTES] = "elements for bytes",
             [PITFALL_MIB_FOR_KIB] = "MiB for KiB", [PITFALL_ALIASED_EXTERNS] = "two extern arrays",
             [PITFALL_ODD_DOUBLE] = "misaligned doubles", [PITFALL_NO_BARRIER] = "no barrier",
             [PITFALL_EARLY_RETURN] = "early return", [PITFALL_NO_OPT_IN] = "no opt-in",
             [PITFALL_EMPTY_HEAP] = "unchecked malloc", [PITFALL_HALF_COUNTERS] = "half counters",
             [PITFALL_UNSYNCHRONISED_MAP] = "host reads early"),
         .quick = "no_launch_bytes,elements_not_bytes,mib_for_kib,aliased_externs,odd_double,no_"
                  "barrier,early_return,no_opt_in,empty_heap,half_counters,unsynchronised_map"},
    [CODE] = {.name = "code",
              .title = "Code",
              .help = "whether the mistake runs, or its corrected twin",
              .kind = AXIS_CHOICE,
              .choices = CHOICES([CODE_MISTAKEN] = "mistaken", [CODE_FIXED] = "fixed"),
              .quick = "mistaken,fixed"},
    {0},
};

static const Metric metrics[] = {
    [OUTCOME] = {.name = "outcome",
                 .title = "Outcome",
                 .unit = "",
                 .help = "what happened: right, silently right, silently wrong, refused at launch, "
                         "or a CUDA error",
                 .choices = pitfall_outcomes},
    [WRONG_OUTPUTS] = {.name = "wrong_outputs",
                       .title = "Wrong outputs",
                       .unit = "outputs",
                       .help = "wrong outputs out of 256; all of them if the kernel did not finish",
                       // In a race, how many go wrong is chance. The outcome is what is compared.
                       .tolerance = ANY_CHANGE},
    [FIX] = {.name = "fix",
             .title = "Fix",
             .unit = "",
             .help = "what the corrected twin does differently",
             .choices = fixes},
    {0},
};

static const Figure figures[] = {
    {.name = "outcomes",
     .title = "What each mistake leads to, and what its corrected twin does",
     .kind = FIGURE_TABLE,
     .x = "mistake",
     .y = "outcome",
     .series = "code"},
    {0},
};

static double estimate(const Point *point) {
    return point->value[CODE] == CODE_FIXED ? 0 : 0.4;
}

static void findings(const Sheet *sheet, Text *lines) {
    for (size_t row = 0; row < table_rows(&sheet->rows); row++)
        if (row_measured(sheet, row, "code=mistaken"))
            text_add(lines, "%s: %s. Fix: %s.\n", sheet_text(sheet, row, "mistake"),
                     sheet_text(sheet, row, "outcome"), sheet_text(sheet, row, "fix"));
}

static void answer(const Sheet *sheet, Text *sentence) {
    size_t mistakes = 0;
    size_t wrong = 0;
    size_t right = 0;
    for (size_t row = 0; row < table_rows(&sheet->rows); row++)
        if (row_measured(sheet, row, "code=mistaken")) {
            const int outcome = find_word(pitfall_outcomes, sheet_text(sheet, row, "outcome"));
            mistakes++;
            wrong += outcome == SILENTLY_WRONG;
            right += outcome == SILENTLY_RIGHT || outcome == RIGHT;
        }
    if (mistakes < 2)
        return;
    text_add(sentence,
             "Of %zu mistakes, %zu give a wrong result with no error and %zu end in a CUDA error",
             mistakes, wrong, mistakes - wrong - right);
    text_add(sentence, right ? "; the rest happen to work." : ".");
}

const Benchmark pitfalls_spec = {
    .name = "pitfalls",
    .question =
        "What really happens after each classic mistake? (Faults the GPU; runs only when named.)",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .only_when_named = true,
    .estimate = estimate,
    .findings = findings,
    .answer = answer,
};
