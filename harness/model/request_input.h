// A warp's request, from what the user wrote. Errors name the lane at fault.
#pragma once

#include "harness/base/error.h"
#include "harness/model/banks.h"

// Such an operation has a width of its own, so the user need not give one.
bool names_matrix_op(const char *op);
// Sets the operation and width, from their names.
bool request_start(Request *request, const char *op, const char *width, Error *error);
// `index` counts elements of the request's width. It is not evaluated for inactive lanes.
bool request_from_index(Request *request, const char *index, const char *active, Error *error);
// 32 byte offsets, in decimal or hex, with '-' for an inactive lane.
bool request_from_offsets(Request *request, const char *text, Error *error);
