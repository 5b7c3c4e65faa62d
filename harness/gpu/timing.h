// Sampling a launch until its median is tight.
#pragma once

#include "harness/gpu/trial.h"

// Verifies the launch, samples it, and checks the last sample's output too.
// Flags the point if the median stays loose.
bool trial_measure(Trial *trial, TrialStep launch, TrialStep check, Timing *timing);

// Keeps the GPU awake until its clock stops rising.
bool warm_up_clock(Trial *trial);
