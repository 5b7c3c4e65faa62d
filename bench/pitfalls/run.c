#include "bench/pitfalls/spec.h"

#include "bench/support/run.h"

#include <string.h>

typedef struct {
    PitfallJob job;
    uint32_t in[PITFALL_THREADS], out[PITFALL_THREADS];
    uint32_t *mapped; // host memory that the GPU writes
    cudaError_t refusal, fault;
} State;

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    PitfallJob *job = &((State *)state)->job;
    *job = (PitfallJob){.pitfall = (Pitfall)point->value[MISTAKE],
                        .fixed = point->value[CODE] == CODE_FIXED};
    return (job->pitfall != PITFALL_HALF_COUNTERS ||
            needs_arch(device, 70, "a half-precision atomic", why_not)) &&
           (job->pitfall != PITFALL_NO_OPT_IN || fits_block(device, PITFALL_OPT_IN_BYTES, why_not));
}

static bool set_up(Trial *trial) {
    State *state = trial->state;
    PitfallJob *job = &state->job;
    // Each point has its own data, so that what an earlier one left in shared memory cannot help.
    for (uint32_t i = 0; i < PITFALL_THREADS; i++)
        state->in[i] = seeded_word(i, (uint32_t)trial->seed + 2 * job->pitfall + job->fixed);
    job->in = trial_upload(trial, state->in, sizeof state->in);
    if (job->pitfall == PITFALL_EMPTY_HEAP)
        job->pool = trial_buffer(trial, (size_t)PITFALL_THREADS * PITFALL_HEAP_BYTES_PER_THREAD);
    job->out = trial_upload(trial, state->out, sizeof state->out);
    if (!job->out || job->pitfall != PITFALL_UNSYNCHRONISED_MAP)
        return job->out != NULL;
    if (!trial_cuda(trial,
                    cudaHostAlloc((void **)&state->mapped, sizeof state->out, cudaHostAllocMapped)))
        return false;
    memset(state->mapped, 0, sizeof state->out);
    return trial_cuda(trial, cudaHostGetDevicePointer((void **)&job->out, state->mapped, 0));
}

static bool launch(Trial *trial) {
    State *state = trial->state;
    const bool reads_early = state->job.pitfall == PITFALL_UNSYNCHRONISED_MAP && !state->job.fixed;
    state->refusal = pitfall_launch(&state->job);
    if (reads_early)
        memcpy(state->out, state->mapped, sizeof state->out);
    state->fault = cudaDeviceSynchronize();
    // Once the heap has been used, no later point could size it.
    trial->spoils_context = state->fault || state->job.pitfall == PITFALL_EMPTY_HEAP;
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
        outcome =
            (int)max64(find_word(pitfall_outcomes, cudaGetErrorName(state->fault)), OTHER_ERROR);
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
                      "the fixed code ended in: %s", pitfall_outcomes[outcome]);
}

static bool tear_down(Trial *trial) {
    const State *state = trial->state;
    return !state->mapped || trial->spoils_context ||
           trial_cuda(trial, cudaFreeHost(state->mapped));
}

const Runner pitfalls_runner = {
    .state_bytes = sizeof(State),
    .untimed = true,
    .plan = plan,
    .set_up = set_up,
    .launch = launch,
    .check = check,
    .tear_down = tear_down,
};
