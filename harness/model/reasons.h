// A request's cost in words, and as a picture of its lanes on the banks.
#pragma once

#include "harness/base/text.h"
#include "harness/model/banks.h"

// A sentence a line.
void add_reasons(Text *out, const Request *request);
// A row for each wavefront and a column for each bank.
void draw_in_text(Text *out, const Request *request, bool colour);
void draw_as_svg(Text *out, const Request *request);
