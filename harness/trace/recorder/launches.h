// Deciding whether a launch is traced, and giving it its tables.
#pragma once

#include "harness/trace/recorder/state.h"

// These need `state_lock` held. `handle` is what the program launched, or NULL.
void begin_launch(const Sanitizer_LaunchData *launch, const void *handle);
// A graph's launch begins, and then each of its kernel nodes, all in one thread.
void begin_graph(void);
void begin_node(const Sanitizer_LaunchData *launch, const void *handle);
