#include "harness/core/result.h"

#include <math.h>
#include <string.h>

const char *const status_names[] = {"ok", "skipped", "wrong", "fault", "timeout", NULL};
const char *const flag_names[] = {"noisy",     "throttled",  "shrunk", "disagrees",
                                  "uncounted", "shared_gpu", NULL};

void result_reset(Result *result, Status status) {
    memset(result, 0, sizeof *result);
    result->status = status;
    result->timing.microseconds = result->timing.cycles = (Estimate){NAN, NAN, NAN};
    result->timing.sm_mhz = NAN;
    for (size_t i = 0; i < COUNT_OF(result->metrics); i++)
        result->metrics[i] = NAN;
    for (size_t i = 0; i < COUNT_OF(result->margins); i++)
        result->margins[i] = NAN;
}
