// The one place that talks to gnuplot. It runs with no shell and no start-up file.
#pragma once

#include "harness/base/text.h"

#include <sys/types.h>

bool gnuplot_version(Text *version, Error *error);

// Several may run at once.
typedef struct {
    pid_t pid;
    int files[3]; // its standard input, output and error
    int cause;    // an errno value, if it did not start
} Gnuplot;

// Runs `setup` and then the script, in `folder`.
Gnuplot gnuplot_start(const char *folder, const char *setup, const Text *script);
// The image is taken from its standard output, because gnuplot exits 0 when it cannot write a file.
bool gnuplot_finish(const Gnuplot *gnuplot, Text *image, Error *error);

// Adds a string literal that gnuplot shows as it is and cannot run, cut to `max_letters`.
void gnuplot_quote(Text *script, const char *string, size_t max_letters);
