// Choosing which of the recorded requests a trace keeps.
#pragma once

#include "harness/trace/trace.h"

// It leaves out a request that no GPU would serve: one that is misaligned or far out of range.
void add_sample(Instruction *instruction, const Sample *sample);
// Sorts the instructions and their samples, marks the instructions whose requests hardly repeat
// as data-dependent, and thins out the samples that no search needs.
void settle_samples(Trace *trace);
