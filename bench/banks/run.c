#include "bench/banks/spec.h"

#include "bench/support/run_request.h"

static bool plan(const Point *point, const DeviceLimits *device, void *state, Error *why_not) {
    Request *request = &((RequestState *)state)->request;
    request->op = (Op)point->value[OP];
    request->width = (int)point->value[WIDTH];
    for (int lane = 0; lane < LANES; lane++)
        request->offsets[lane] = lane * (int)point->value[STRIDE] * request->width;
    return request_plan(state, device, why_not);
}

const Runner banks_runner = {
    .state_bytes = sizeof(RequestState),
    .plan = plan,
    .set_up = request_set_up,
    .launch = request_launch,
    .check = request_check,
    .conclude = request_conclude,
};
