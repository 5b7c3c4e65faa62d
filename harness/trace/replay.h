// A sweep file that has `pattern` measure a trace's own requests.
#pragma once

#include "harness/trace/lines.h"

// A point for the worst and the commonest request of each line.
void add_replay_sweep(Text *out, const Trace *trace, const Totals *totals);
