// A plot as gnuplot commands and their data file.
#pragma once

#include "harness/report/canvas.h"

// The commands expect a terminal, the data file's name in `data`, and a marker's size in `marker`.
void write_script(const Plot *plot, const Canvas *canvas, Text *script, Text *data);
