// Drawing a plot into a report's folder.
#pragma once

#include "harness/report/canvas.h"

// Writes NAME.dat, .gp, .svg, .pdf and .png at `size`, each whole or not at all.
// `svg` gets the image at both sizes, for the page.
bool draw_images(const Plot *plot, const char *folder, FigureSize size, Text svg[2], Error *error);
