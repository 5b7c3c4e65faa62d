// The source text that a trace keeps, so that its folder can be read on any machine.
#pragma once

#include "harness/trace/trace.h"

// Relative to the working folder if it lies within that. Free it.
char *short_path(const char *path);
// Reads the lines around each instruction's own, and those that declare shared memory.
void keep_sources(Trace *trace);
