// Sampling a launch until its median is tight.
#pragma once

#include "harness/gpu/trial.h"

// Verifies the launch, samples it, and checks the last sample's output too.
// Flags the point if the median stays loose.
bool trial_measure(Trial *trial, TrialStep launch, TrialStep check, Timing *timing);
// The same where only the kernel's own clock is wanted. It needs no gate or events, so it is
// quicker.
bool trial_measure_cycles(Trial *trial, TrialStep launch, TrialStep check, Estimate *cycles);

// Keeps the GPU awake until its clock stops rising.
bool warm_up_clock(Trial *trial);
