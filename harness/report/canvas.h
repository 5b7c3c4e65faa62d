// Where a figure's title, legend and panels go. Everything is placed here, in pixels at 96 an
// inch, so that nothing overlaps whatever gnuplot's version and terminal.
#pragma once

#include "harness/report/plot.h"

typedef enum { SIZE_PAGE, SIZE_COLUMN } FigureSize;

enum { LINE_PIXELS = 16, MAX_LABEL_LETTERS = 28, MODEL_COLOUR = 0xc8c8c8 };
// A letter's width, generously.
enum { LETTER_PIXELS = 7 };

typedef struct {
    int width, height;
    int columns;
    int header;                  // the title and legend
    int cell_width, cell_height; // a panel with its margins
    int left, right, top, bottom;
} Canvas;

typedef struct {
    unsigned colour;
    int point, dash; // gnuplot's point and dash types
} Style;

// Colours are safe for the colour-blind, and each has a marker of its own for print in grey.
Style style_of(SeriesStyle look);
bool plot_has_model(const Plot *plot);
// Letters in the longest key, as far as a label shows them.
size_t longest_label(const Index *labels);

Canvas canvas_for(const Plot *plot, FigureSize size);
// The terminals, the common settings, the title and the legend.
void canvas_begin(Text *script, const Canvas *canvas, const Plot *plot);
// The margins and title of a panel.
void canvas_place_panel(Text *script, const Canvas *canvas, const Plot *plot, size_t panel);
