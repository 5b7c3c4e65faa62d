// A plot as a gnuplot script and its data file, which holds only numbers.
#pragma once

#include "harness/report/canvas.h"

// The data is the same at either size.
void write_script(const Plot *plot, FigureSize size, Text *script, Text *data);
