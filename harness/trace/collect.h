// From the spool to a Trace: merges processes and contexts, and names each instruction's line.
#pragma once

#include "harness/trace/trace.h"

// It lists every kernel that was launched, traced or not. Free the trace whatever it returns.
bool collect_trace(const char *spool, const char *nvdisasm, Trace *trace, Error *error);
