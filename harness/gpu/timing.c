#include "harness/gpu/timing.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/gpu/gate.h"

#include <math.h>
#include <stdlib.h>

// Six samples are the fewest that give a 95% interval.
enum { MIN_SAMPLES = 7, QUEUE_MICROSECONDS = 50 };
static const double time_cap_seconds = 0.05;
static const double tight_share = 0.005;
static const double noisy_share = 0.02;
static const double event_resolution_microseconds = 0.5;

static bool prepare(Trial *trial) {
    Workspace *workspace = trial->workspace;
    return workspace->mhz ||
           (trial_cuda(trial, cudaEventCreate(&workspace->start)) &&
            trial_cuda(trial, cudaEventCreate(&workspace->stop)) &&
            trial_cuda(trial, cudaMalloc((void **)&workspace->mhz, sizeof *workspace->mhz)));
}

static bool evict_cache(Trial *trial) {
    Workspace *workspace = trial->workspace;
    const size_t bytes = 3 * (size_t)trial->device->l2_bytes;
    if (!workspace->eviction && !(trial_cuda(trial, cudaMalloc(&workspace->eviction, bytes)) &&
                                  trial_cuda(trial, cudaMemset(workspace->eviction, 0, bytes))))
        return false;
    return trial_cuda(trial, evict_launch(workspace->eviction, bytes, trial->device->sms));
}

static bool read_mhz(Trial *trial, double *mhz) {
    const float *observed = trial_fetch(trial, trial->workspace->mhz, sizeof *observed);
    *mhz = observed ? *observed : NAN;
    return observed != NULL;
}

static bool read_cycles(Trial *trial, double *cycles) {
    *cycles = NAN;
    if (!trial->clocks)
        return true;
    const size_t blocks = (size_t)trial->clock_count;
    const uint64_t *clocks = trial_fetch(trial, trial->clocks, blocks * sizeof *clocks);
    if (!clocks)
        return false;
    double *each = allocate(blocks, sizeof *each);
    for (size_t i = 0; i < blocks; i++)
        each[i] = (double)clocks[i];
    *cycles = estimate_median(each, blocks).median;
    free(each);
    return true;
}

static bool add_sample(Trial *trial, TrialStep launch, Timing *timing) {
    const Workspace *workspace = trial->workspace;
    const int hold = QUEUE_MICROSECONDS + trial->queue_microseconds;
    const int sample = timing->samples;
    float milliseconds = 0;
    if ((trial->cold_cache && !evict_cache(trial)) ||
        !trial_cuda(trial, gate_launch(hold, workspace->mhz)) ||
        !trial_cuda(trial, cudaEventRecord(workspace->start, NULL)) || !launch(trial) ||
        !trial_cuda(trial, cudaEventRecord(workspace->stop, NULL)) ||
        !trial_cuda(trial, cudaEventSynchronize(workspace->stop)) ||
        !trial_cuda(trial,
                    cudaEventElapsedTime(&milliseconds, workspace->start, workspace->stop)) ||
        !read_mhz(trial, &timing->sample_mhz[sample]) ||
        !read_cycles(trial, &timing->sample_cycles[sample]))
        return false;
    timing->sample_microseconds[sample] = 1e3 * milliseconds;
    const size_t count = (size_t)++timing->samples;
    timing->microseconds = estimate_median(timing->sample_microseconds, count);
    timing->cycles = estimate_median(timing->sample_cycles, count);
    timing->sm_mhz = estimate_median(timing->sample_mhz, count).median;
    return true;
}

static bool known_within(const Timing *timing, double share, double floor_microseconds) {
    const double allowed = fmax(share * timing->microseconds.median, floor_microseconds);
    return estimate_margin(timing->microseconds) <= allowed &&
           !(estimate_margin(timing->cycles) > share * timing->cycles.median);
}

bool trial_measure(Trial *trial, TrialStep launch, TrialStep check, Timing *timing) {
    // The verified launch is also the warm-up: it loads the code and fills the caches.
    if (!prepare(trial) || !trial_verify(trial, launch, check))
        return false;
    const double deadline = now_seconds() + time_cap_seconds;
    *timing = (Timing){.microseconds = {NAN, NAN, NAN}, .cycles = {NAN, NAN, NAN}, .sm_mhz = NAN};
    if (trial->workspace->unsampled)
        return true;
    do {
        if (!add_sample(trial, launch, timing))
            return false;
    } while (timing->samples < MIN_SAMPLES ||
             (timing->samples < MAX_SAMPLES && now_seconds() < deadline &&
              !known_within(timing, tight_share, event_resolution_microseconds / 2)));
    if (!known_within(timing, noisy_share, event_resolution_microseconds))
        trial_flag(trial, FLAG_NOISY);
    return check(trial);
}

bool warm_up_clock(Trial *trial) {
    enum { STEP_MICROSECONDS = 5000, MAX_STEPS = 60 };
    double previous = 0;
    for (int step = 0; step < MAX_STEPS; step++) {
        double mhz = 0;
        if (!prepare(trial) ||
            !trial_cuda(trial, gate_launch(STEP_MICROSECONDS, trial->workspace->mhz)) ||
            !read_mhz(trial, &mhz))
            return false;
        if (mhz < previous * (1 + tight_share))
            break;
        previous = mhz;
    }
    return true;
}
