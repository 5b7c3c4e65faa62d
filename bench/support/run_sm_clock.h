// The buffers of an SmClock, for a benchmark that puts several blocks on each SM.
#pragma once

#include "bench/support/run.h"
#include "kernels/sm_clock.h"

// A sample's cycles are then those that an SM spent per block.
static inline bool trial_sm_clock(Trial *trial, int blocks, SmClock *clock) {
    clock->count = (int)min64(blocks, trial->device->sms);
    clock->spans = trial_buffer(trial, (size_t)blocks * sizeof *clock->spans);
    clock->cycles_per_block = trial_clocks(trial, clock->count);
    return clock->spans && clock->cycles_per_block;
}
