#include "harness/report/canvas.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/report/gnuplot.h"
#include "harness/report/render.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAGE_PIXELS = 720,
    COLUMN_PIXELS = 336,
    EDGE = 8,
    SAMPLE_PIXELS = 30,
    MAX_LEGEND_LETTERS = 38
};

Style style_of(SeriesStyle look) {
    // After Okabe and Ito for the runs, and Paul Tol's muted scheme for an axis's values.
    static const unsigned run_colours[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                           0xe69f00, 0x56b4e9, 0x000000, 0x8c7a00};
    static const unsigned value_colours[] = {0x332288, 0xcc6677, 0x117733, 0xaa4499,
                                             0x999933, 0x44aa99, 0x882255, 0x777777};
    static const int points[] = {7, 4, 9, 12, 5, 6, 11, 8, 13, 10, 2};
    static const int published_points[] = {1, 2, 3};
    if (look.kind == SERIES_PUBLISHED)
        return (Style){0x555555, published_points[look.number % COUNT_OF(published_points)], 1};
    const unsigned *colours = look.kind == SERIES_RUN ? run_colours : value_colours;
    return (Style){colours[look.number % COUNT_OF(run_colours)],
                   points[look.number % COUNT_OF(points)], 1 + (int)(look.number % 3)};
}

bool plot_has_model(const Plot *plot) {
    for (size_t i = 0; i < plot->count; i++)
        if (plot_can_show(plot, plot->marks[i].x, plot->marks[i].model))
            return true;
    return false;
}

size_t longest_label(const Index *labels) {
    int64_t longest = 0;
    for (size_t i = 0; i < labels->count; i++)
        longest = max64(longest, (int64_t)text_width(labels->keys[i]));
    return (size_t)min64(longest, MAX_LABEL_LETTERS);
}

static void add_position(Text *script, const Canvas *canvas, double x, double y) {
    text_add(script, "screen %.4f, screen %.5f", x / canvas->width, 1 - y / canvas->height);
}

static void add_label(Text *script, const Canvas *canvas, const char *text, size_t letters,
                      double x, double y, const char *style) {
    text_add(script, "set label ");
    gnuplot_quote(script, text, letters);
    text_add(script, " at ");
    add_position(script, canvas, x, y);
    text_add(script, " %s\n", style);
}

// Breaks at spaces. Returns the y below the last line.
static int add_wrapped(Text *script, const Canvas *canvas, const char *text, double x, int y,
                       double pixels, int most_lines, const char *style) {
    const size_t letters = (size_t)(pixels / LETTER_PIXELS);
    for (int line = 1; *text; line++, y += LINE_PIXELS) {
        size_t length = strlen(text);
        const char *space =
            length > letters && line < most_lines ? memrchr(text, ' ', letters + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        char *part = format_string("%.*s", (int)length, text);
        add_label(script, canvas, part, letters, x, y + LINE_PIXELS / 2.0, style);
        free(part);
        text += length + (space != NULL);
    }
    return y;
}

static void add_sample(Text *script, const Canvas *canvas, const Plot *plot, Style style, double x,
                       double y) {
    if (plot->kind == FIGURE_LINES || (style.point == 0 && plot->kind == FIGURE_SCATTER)) {
        text_add(script, "set arrow from ");
        add_position(script, canvas, x, y);
        text_add(script, " to ");
        add_position(script, canvas, x + SAMPLE_PIXELS - 6, y);
        text_add(script, " nohead lc rgb '#%06x' dt %d lw %s\n", style.colour, style.dash,
                 style.point ? "1.3" : "5");
    }
    const bool model_tick = style.point == 0 && plot->kind == FIGURE_BARS;
    char *marker = model_tick ? copy_string("center")
                              : format_string("point pt %d ps marker lc rgb '#%06x' front",
                                              style.point, style.colour);
    if (style.point || model_tick)
        add_label(script, canvas, model_tick ? "|" : "", 4, x + SAMPLE_PIXELS / 2.0 - 3, y, marker);
    free(marker);
}

// Returns the y below them.
static int add_header(Text *script, const Canvas *canvas, const Plot *plot) {
    int y = add_wrapped(script, canvas, plot->title, EDGE, EDGE, 0.9 * canvas->width - 2 * EDGE, 3,
                        "font 'Arial Bold'") +
            3;
    if (plot->kind == FIGURE_HEAT_MAP)
        return add_wrapped(script, canvas, plot->y_label, EDGE, y, canvas->width - 2 * EDGE, 2, "");
    double x = EDGE;
    const size_t entries = plot->series.count + plot_has_model(plot);
    for (size_t i = 0; i < entries; i++) {
        const bool is_model = i == plot->series.count;
        const char *name = is_model ? "predicted" : plot->series.keys[i];
        const double pixels =
            SAMPLE_PIXELS +
            LETTER_PIXELS * fmin((double)text_width(name), MAX_LEGEND_LETTERS) * 1.1;
        if (x > EDGE && x + pixels > canvas->width) {
            x = EDGE;
            y += LINE_PIXELS;
        }
        add_sample(script, canvas, plot,
                   is_model ? (Style){MODEL_COLOUR, 0, 1} : style_of(plot->styles[i]), x,
                   y + LINE_PIXELS / 2.0);
        add_label(script, canvas, name, MAX_LEGEND_LETTERS, x + SAMPLE_PIXELS,
                  y + LINE_PIXELS / 2.0, "");
        x += pixels + 12;
    }
    return y + LINE_PIXELS;
}

static int panel_height(const Plot *plot, const Canvas *canvas) {
    if (plot->kind == FIGURE_HEAT_MAP)
        return (int)max64(70, 18 * (int64_t)plot->series.count);
    if (plot->kind == FIGURE_BARS)
        return (int)plot->categories.count *
               (plot->one_bar_per_category ? 20 : 10 + 10 * (int)plot->series.count);
    return canvas->cell_width > COLUMN_PIXELS + 50 ? 260 : 160;
}

static int add_panel_title(Text *script, const Canvas *canvas, const Plot *plot, size_t panel,
                           int x, int y) {
    return add_wrapped(script, canvas, plot->panels.keys[panel], x + canvas->cell_width / 2.0, y,
                       canvas->cell_width - 3 * EDGE, 2, "center");
}

Canvas canvas_for(const Plot *plot, FigureSize size) {
    Canvas canvas = {.width = size == SIZE_PAGE ? PAGE_PIXELS : COLUMN_PIXELS,
                     .height = 1,
                     .columns = 1,
                     .left = 62,
                     .right = 20,
                     .bottom = 48};
    const bool heat = plot->kind == FIGURE_HEAT_MAP;
    if (heat || plot->kind == FIGURE_BARS)
        canvas.left =
            20 + LETTER_PIXELS * (int)longest_label(heat ? &plot->series : &plot->categories);
    if (heat)
        canvas.right = 58;
    if (size == SIZE_PAGE && plot->panels.count > 1 && !(heat && plot->categories.count > 6))
        canvas.columns = plot->panels.count % 6 == 3 && plot->kind == FIGURE_LINES ? 3 : 2;
    canvas.cell_width = canvas.width / canvas.columns;
    Text unused = {0};
    canvas.header = add_header(&unused, &canvas, plot) + 4;
    for (size_t panel = 0; panel < plot->panels.count; panel++)
        canvas.top =
            (int)max64(canvas.top, 8 + add_panel_title(&unused, &canvas, plot, panel, 0, 0));
    text_free(&unused);
    canvas.cell_height = canvas.top + panel_height(plot, &canvas) + canvas.bottom;
    canvas.height =
        canvas.header +
        canvas.cell_height * (int)((plot->panels.count - 1) / (size_t)canvas.columns + 1);
    return canvas;
}

void canvas_begin(Text *script, const Canvas *canvas, const Plot *plot) {
    text_add(script,
             "# To redraw: gnuplot %s.gp, or gnuplot -e \"format='pdf'\" %s.gp\n"
             "set encoding utf8\n"
             "if (!exists('format')) { format = 'svg' }\n"
             "if (format eq 'svg') { set terminal svg size %d,%d font 'Arial,12' noenhanced "
             "background 'white'; marker = 0.6 }\n"
             "if (format eq 'pdf') { set terminal pdfcairo size %.3fin,%.3fin font 'Arial,9' "
             "fontscale 0.75 linewidth 1.4 dashlength 0.6 noenhanced; marker = 0.6 }\n"
             "if (format eq 'png') { set terminal pngcairo size %d,%d font 'Arial,9' fontscale 2 "
             "linewidth 2 dashlength 0.6 noenhanced; marker = 1.7 }\n"
             "if (!exists('piped')) { set output '%s.'.format }\n"
             "data = '%s.dat'\n"
             "unset key\nset border 3 lc rgb '#555555'\nset tics nomirror out scale 0.5,0 "
             "textcolor rgb 'black'\n"
             "set multiplot\n",
             plot->name, plot->name, canvas->width, canvas->height, canvas->width / 96.0,
             canvas->height / 96.0, 2 * canvas->width, 2 * canvas->height, plot->name, plot->name);
    add_header(script, canvas, plot);
}

void canvas_place_panel(Text *script, const Canvas *canvas, const Plot *plot, size_t panel) {
    const int x = (int)panel % canvas->columns * canvas->cell_width;
    const int y = canvas->header + (int)panel / canvas->columns * canvas->cell_height;
    const double width = canvas->width;
    const double height = canvas->height;
    const double bottom = 1 - (y + canvas->cell_height - canvas->bottom) / height;
    const double top = 1 - (y + canvas->top) / height;
    const double right = (x + canvas->cell_width - canvas->right) / width;
    text_add(script,
             "\nset lmargin at screen %.4f\nset rmargin at screen %.4f\nset tmargin at screen "
             "%.5f\nset bmargin at screen %.5f\n",
             (x + canvas->left) / width, right, top, bottom);
    add_panel_title(script, canvas, plot, panel, x, y + 2);
    const bool bars = plot->kind == FIGURE_BARS;
    add_label(script, canvas, bars ? plot->y_label : plot->x_label, MAX_LEGEND_LETTERS,
              x + (canvas->left + canvas->cell_width - canvas->right) / 2.0,
              y + canvas->cell_height - 14, "center");
    if (plot->kind == FIGURE_HEAT_MAP)
        text_add(script,
                 "set colorbox vertical user origin screen %.4f, screen %.5f size screen %.4f, "
                 "screen %.5f\n",
                 right + 6 / width, bottom, 10 / width, top - bottom);
    else if (!bars)
        add_label(script, canvas, plot->y_label, MAX_LEGEND_LETTERS, x + 12,
                  y + (canvas->top + canvas->cell_height - canvas->bottom) / 2.0,
                  "center rotate by 90");
}
