// The one place that talks to gnuplot. It runs with no shell and no start-up file.
#pragma once

#include "harness/base/text.h"

bool gnuplot_version(Text *version, Error *error);
// Runs `setup`, then the script, in `folder`. The image is taken from its standard output, because
// gnuplot exits 0 when it cannot write a file.
bool gnuplot_draw(const char *folder, const char *setup, const char *script, Text *image,
                  Error *error);
// Adds a string literal that gnuplot shows as it is and cannot run, cut to `max_letters`.
void gnuplot_quote(Text *script, const char *string, size_t max_letters);
