// What really happens after each classic mistake. A fault is the expected finding here, so it makes
// an ok row; only a fixed twin that is not right fails. It is in no preset, because GPU faults
// reach the system log, which cluster health checks read.
#include "kernels/pitfalls.h"
#include "bench/benchmarks.h"

#include <string.h>

enum { MISTAKE, CODE };
enum { OUTCOME, WRONG_OUTPUTS, FIX };
enum { RIGHT, SILENTLY_RIGHT, SILENTLY_WRONG, REFUSED, OTHER_ERROR };

static const char *const outcomes[] = {"right",
                                       "silently right",
                                       "silently wrong",
                                       "refused at launch",
                                       "another CUDA error",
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
    [MISTAKE] = {"mistake", "docs/benchmarks.md describes each", AXIS_CHOICE,
                 .choices = WORDS("no_launch_bytes", "elements_not_bytes", "mib_for_kib",
                                  "aliased_externs", "odd_double", "no_barrier", "early_return",
                                  "no_opt_in", "empty_heap", "half_counters", "unsynchronised_map"),
                 .quick =
                     "no_launch_bytes,elements_not_bytes,mib_for_kib,aliased_externs,odd_double,no_"
                     "barrier,early_return,no_opt_in,empty_heap,half_counters,unsynchronised_map"},
    [CODE] = {"code", "the mistake, or its corrected twin", AXIS_CHOICE,
              .choices = WORDS("mistaken", "fixed"), .quick = "mistaken,fixed"},
    {0},
};

static const Metric metrics[] = {
    [OUTCOME] = {"outcome", "",
                 "right, silently right, silently wrong, refused at launch, or the CUDA error",
                 .words = outcomes},
    [WRONG_OUTPUTS] = {"wrong_outputs", "outputs",
                       "of 256; all of them if the kernel did not finish"},
    [FIX] = {"fix", "", "what the twin does", .words = fixes},
    {0},
};

static const Figure figures[] = {
    {"outputs", "Outputs that are wrong or missing, of 256", FIGURE_BARS, "", "mistake",
     "wrong_outputs", .panels = "code"},
    {0},
};

typedef struct {
    PitfallJob job;
    uint32_t in[PITFALL_THREADS], out[PITFALL_THREADS];
    cudaError_t refusal, fault;
} State;

static double estimate(const Point *point) {
    return point->value[CODE] ? 0 : 0.4;
}

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    PitfallJob *job = &((State *)state)->job;
    *job = (PitfallJob){.pitfall = (Pitfall)point->value[MISTAKE], .fixed = point->value[CODE]};
    return (job->pitfall != PITFALL_HALF_COUNTERS ||
            needs_arch(device, 70, "a half-precision atomic", why_not)) &&
           (job->pitfall != PITFALL_NO_OPT_IN || fits_block(device, PITFALL_OPT_IN_BYTES, why_not));
}

// One mapped page serves the whole worker.
static uint32_t *mapped;

static bool set_up(Trial *trial) {
    State *state = trial->state;
    PitfallJob *job = &state->job;
    // Each point has its own data, so that what an earlier one left in shared memory cannot help.
    for (uint32_t i = 0; i < PITFALL_THREADS; i++)
        state->in[i] = seeded_word(i, (uint32_t)trial->seed + 2 * job->pitfall + job->fixed);
    job->in = trial_upload(trial, state->in, sizeof state->in);
    if (job->pitfall == PITFALL_EMPTY_HEAP)
        job->pool = trial_buffer(trial, (size_t)PITFALL_THREADS * PITFALL_HEAP_BYTES_A_THREAD);
    job->out = trial_upload(trial, state->out, sizeof state->out);
    if (!job->out || job->pitfall != PITFALL_UNSYNCHRONISED_MAP)
        return job->out != NULL;
    if (!mapped &&
        !trial_cuda(trial, cudaHostAlloc((void **)&mapped, sizeof state->out, cudaHostAllocMapped)))
        return false;
    memset(mapped, 0, sizeof state->out);
    return trial_cuda(trial, cudaHostGetDevicePointer((void **)&job->out, mapped, 0));
}

static bool launch(Trial *trial) {
    State *state = trial->state;
    const bool reads_early = state->job.pitfall == PITFALL_UNSYNCHRONISED_MAP && !state->job.fixed;
    state->refusal = pitfall_launch(&state->job);
    if (reads_early)
        memcpy(state->out, mapped, sizeof state->out);
    state->fault = cudaDeviceSynchronize();
    // Once the heap has been used, no later point could size it.
    trial->spoils_context =
        state->fault || (state->job.pitfall == PITFALL_EMPTY_HEAP && !state->job.fixed);
    return reads_early || state->fault ||
           trial_cuda(trial,
                      cudaMemcpy(state->out, state->job.out, sizeof state->out, cudaMemcpyDefault));
}

static int count_wrong(const State *state) {
    uint32_t expected[PITFALL_THREADS] = {0};
    int wrong = 0;
    for (int i = 0; i < PITFALL_THREADS; i++)
        if (state->job.pitfall == PITFALL_EARLY_RETURN)
            expected[state->in[i] % PITFALL_THREADS] += i < PITFALL_ITEMS;
        else
            expected[i] = state->job.pitfall == PITFALL_HALF_COUNTERS
                              ? PITFALL_COUNTS
                              : state->in[PITFALL_THREADS - 1 - i];
    for (int i = 0; i < PITFALL_THREADS; i++)
        wrong += state->refusal || state->fault || state->out[i] != expected[i];
    return wrong;
}

static bool check(Trial *trial) {
    const State *state = trial->state;
    Result *result = trial->result;
    const int wrong = count_wrong(state);
    int outcome = state->job.fixed ? RIGHT : SILENTLY_RIGHT;
    if (state->fault)
        outcome = (int)max64(find_word(outcomes, cudaGetErrorName(state->fault)), OTHER_ERROR);
    else if (wrong)
        outcome = state->refusal ? REFUSED : SILENTLY_WRONG;
    if (state->fault || state->refusal)
        error_set(&result->reason, "%s",
                  cudaGetErrorName(state->fault ? state->fault : state->refusal));
    result->metrics[OUTCOME] = outcome;
    result->metrics[WRONG_OUTPUTS] = wrong;
    result->metrics[FIX] = state->job.pitfall;
    return !state->job.fixed || outcome == RIGHT ||
           TRIAL_FAIL(trial, state->fault ? STATUS_FAULT : STATUS_WRONG,
                      "the fixed code ended in: %s", outcomes[outcome]);
}

static void findings(const Table *rows, Text *lines) {
    for (size_t row = 0; row < table_rows(rows); row++)
        if (row_measured(rows, row, "code=mistaken"))
            text_add(lines, "%s: %s. Fix: %s.\n", table_text(rows, row, "mistake"),
                     table_text(rows, row, "outcome"), table_text(rows, row, "fix"));
}

const Benchmark pitfalls_benchmark = {
    .name = "pitfalls",
    .question =
        "What really happens after each classic mistake? (Faults the GPU; runs only when named.)",
    .version = 1,
    .axes = axes,
    .metrics = metrics,
    .figures = figures,
    .state_bytes = sizeof(State),
    .only_when_named = true,
    .untimed = true,
    .estimate = estimate,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .findings = findings,
};
