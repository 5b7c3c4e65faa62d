// The profiler of a build whose toolkit has no range profiler: it cannot be opened.
#include "harness/gpu/profiler.h"

static bool absent(Error *error) {
    return FAIL(error, "built without CUPTI's range profiler; build with the CUPTI of CUDA 12.6 "
                       "Update 2 or later");
}

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): the header sets these
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool profiler_open(int device, Profiler **profiler, Error *error) {
    return absent(error);
}

bool profiler_open_chip(const char *chip, Profiler **profiler, Error *error) {
    return absent(error);
}

void profiler_close(Profiler *profiler) {
}

bool profiler_list_chips(const char *const **chips, size_t *count, Error *error) {
    return absent(error);
}

bool profiler_knows(Profiler *profiler, const char *name, bool *known, Error *error) {
    return absent(error);
}

bool profiler_select(Profiler *profiler, const char **names, size_t count, Error *error) {
    return absent(error);
}

bool profiler_begin(Profiler *profiler, size_t max_ranges, Error *error) {
    return absent(error);
}

bool profiler_end(Profiler *profiler, Error *error) {
    return absent(error);
}

bool profiler_collect(Profiler *profiler, ProfilerPass pass, void *context, double *values,
                      Error *error) {
    return absent(error);
}

bool profiler_push(Profiler *profiler, Error *error) {
    return absent(error);
}

bool profiler_pop(Profiler *profiler, Error *error) {
    return absent(error);
}
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
