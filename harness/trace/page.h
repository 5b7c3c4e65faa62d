// A trace as one HTML page that needs no other file: the answer, and then the annotated source.
#pragma once

#include "harness/trace/analysis.h"

void add_trace_page(Text *page, const Analysis *analysis);
