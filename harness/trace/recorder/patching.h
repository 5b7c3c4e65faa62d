// Patching is by module, and a patched kernel is slow even if it records nothing. So a module is
// patched when it is loaded, and from then on is unpatched and patched again to suit each launch.
#pragma once

#include "harness/trace/recorder/state.h"

// What a call of the driver is about to launch.
typedef struct {
    const void *handle; // of a function or graph; NULL for a graph that is being instantiated
    const char *symbol; // the function's, if the driver says
    CUstream stream;
} Launch;

// Neither may be called with `state_lock` held.
void patch_new_module(Context *context, Module *module);
void patch_for_launch(Context *context, const Launch *launch);
