// A request's cost in words, and as a picture of its lanes on the banks.
#pragma once

#include "harness/base/text.h"
#include "harness/model/banks.h"

// A sentence per line. Where the rule does not cover the operation, it says so.
void add_cost_reasons(Text *out, const Rule *rule, const Request *request);
// One line that names the rule and says what it rests on.
void add_rule_note(Text *out, const Rule *rule);
// A row for each turn and a column for each bank.
void draw_lanes_in_text(Text *out, const Rule *rule, const Request *request, bool colour);
void draw_lanes_as_svg(Text *out, const Rule *rule, const Request *request);
