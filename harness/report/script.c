#include "harness/report/script.h"

#include "harness/report/gnuplot.h"
#include "harness/report/scale.h"

#include <math.h>

typedef struct {
    const Plot *plot;
    Canvas canvas;
    bool has_model;
    Scale x, value;
    Text *script, *data;
    Text layers; // of the panel's plot command
    int blocks;  // in the data file so far
} Drawing;

static int inner_width(const Canvas *canvas) {
    return canvas->cell_width - canvas->left - canvas->right;
}

static int inner_height(const Canvas *canvas) {
    return canvas->cell_height - canvas->top - canvas->bottom;
}

// All panels share their scales, so that they can be compared by eye.
static void find_scales(Drawing *drawing) {
    const Plot *plot = drawing->plot;
    double x[] = {INFINITY, 0};
    double y[] = {INFINITY, 0};
    for (const Mark *mark = plot->marks; mark < plot->marks + plot->count; mark++) {
        const double model = plot_can_show(plot, mark->x, mark->model) ? mark->model : NAN;
        x[0] = fmin(x[0], mark->x);
        x[1] = fmax(x[1], mark->x);
        y[0] = fmin(y[0], fmin(mark->y, model));
        y[1] = fmax(y[1], fmax(mark->y, model));
    }
    drawing->x = count_scale(x[0], x[1], plot->log_x);
    drawing->value = value_scale(y[0], y[1], plot->log_y);
}

static void add_layer(Drawing *drawing, int block, const char *format, ...) PRINTF_LIKE(3);

static void add_layer(Drawing *drawing, int block, const char *format, ...) {
    text_add(&drawing->layers, "%sdata index %d using ",
             drawing->layers.length ? ", \\\n     " : "plot ", block);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&drawing->layers, format, arguments);
    va_end(arguments);
}

// Returns the block's number.
static int add_block(Drawing *drawing, const Mark *first, const Mark *end) {
    Text *data = drawing->data;
    text_add(data, "# index %d: panel ", drawing->blocks);
    gnuplot_quote(data, drawing->plot->panels.keys[first->panel], 100);
    text_add(data, ", series ");
    gnuplot_quote(data, drawing->plot->series.keys[first->series], 100);
    text_add(data, "\n");
    for (const Mark *mark = first; mark < end; mark++) {
        text_add(data, "%.15g %g %g ", mark->x, mark->y, mark->margin > 0 ? mark->margin : 0);
        text_add(data, isnan(mark->model) ? "NaN\n" : "%g\n", mark->model);
    }
    text_add(data, "\n\n");
    return drawing->blocks++;
}

static void add_row_labels(Drawing *drawing, const Index *labels) {
    text_add(drawing->script, "unset ytics\nset yrange [%g:-0.5]\n", (double)labels->count - 0.5);
    for (size_t i = 0; i < labels->count; i++) {
        text_add(drawing->script, "set label ");
        gnuplot_quote(drawing->script, labels->keys[i], MAX_LABEL_LETTERS);
        text_add(drawing->script, " at graph 0, first %zu right offset -0.7,0\n", i);
    }
}

static void set_heat_axes(Drawing *drawing) {
    const Index *columns = &drawing->plot->categories;
    const double label_pixels = LETTER_PIXELS * (double)(longest_label(columns) + 1);
    size_t every = 1;
    while ((double)(every * (size_t)inner_width(&drawing->canvas)) / (double)columns->count <
           label_pixels)
        every *= 2;
    add_row_labels(drawing, &drawing->plot->series);
    scale_add_commands(drawing->script, "cb", drawing->value, inner_height(&drawing->canvas) / 20);
    // Viridis, which darkens steadily in grey too.
    text_add(
        drawing->script,
        "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n"
        "unset xtics\nset xrange [-0.5:%g]\n",
        (double)columns->count - 0.5);
    for (size_t i = 0; i < columns->count; i += every) {
        text_add(drawing->script, "set label ");
        gnuplot_quote(drawing->script, columns->keys[i], MAX_LABEL_LETTERS);
        text_add(drawing->script, " at first %zu, graph 0 center offset 0,-0.7\n", i);
    }
}

static void set_axes(Drawing *drawing) {
    const Canvas *canvas = &drawing->canvas;
    const int x_ticks = inner_width(canvas) / 44 + 1;
    if (drawing->plot->kind == FIGURE_HEAT_MAP) {
        set_heat_axes(drawing);
    } else if (drawing->plot->kind == FIGURE_BARS) {
        add_row_labels(drawing, &drawing->plot->categories);
        scale_add_commands(drawing->script, "x", drawing->value, x_ticks);
        text_add(drawing->script, "set grid xtics lt 1 lc rgb '#e6e6e6'\n");
    } else {
        scale_add_commands(drawing->script, "x", drawing->x, x_ticks);
        scale_add_commands(drawing->script, "y", drawing->value, inner_height(canvas) / 24);
        text_add(drawing->script, "set grid ytics lt 1 lc rgb '#e6e6e6'\n");
    }
}

static void add_bars(Drawing *drawing, int block, size_t series) {
    const Plot *plot = drawing->plot;
    const Style style = style_of(plot->styles[series]);
    const double bars = plot->one_bar_per_category ? 1 : (double)plot->series.count;
    const double thickness = (plot->one_bar_per_category ? 0.6 : bars / (bars + 1)) / bars;
    const double shift =
        plot->one_bar_per_category ? 0 : ((double)series - (bars - 1) / 2) * thickness;
    add_layer(drawing, block, "2:1:(%g):2:($1%+g):($1%+g) with boxxyerror lc rgb '#%06x' fs %s",
              drawing->value.low, shift - 0.42 * thickness, shift + 0.42 * thickness, style.colour,
              plot->styles[series].kind == SERIES_PUBLISHED ? "empty" : "solid 0.45 noborder");
    add_layer(drawing, block,
              "($2-$3):($1%+g):(2*$3):(0) with vectors nohead lc rgb '#%06x' lw 1.5", shift,
              style.colour);
    add_layer(drawing, block, "2:($1%+g) with points lc rgb '#%06x' pt %d ps marker", shift,
              style.colour, style.point);
    if (drawing->has_model)
        add_layer(drawing, block, "4:($1-0.45):(0):(0.9) with vectors nohead lc rgb 'black'");
}

static void add_heat_row(Drawing *drawing, int block, size_t row) {
    const Scale *scale = &drawing->value;
    const double middle = scale->logarithmic ? sqrt(scale->low * scale->high) : scale->high / 2;
    add_layer(drawing, block,
              "1:(%zu):(0.5):(0.5):2 with boxxyerror fs solid 1 noborder lc palette", row);
    if ((size_t)inner_width(&drawing->canvas) / drawing->plot->categories.count >= 38)
        add_layer(drawing, block,
                  "1:(%zu):(sprintf($2 < 10 ? '%%.1f' : '%%.0f', $2)):($2 < %g ? 0xffffff : 0) "
                  "with labels tc rgb variable",
                  row, middle);
}

static void add_series(Drawing *drawing, int block, size_t series) {
    const Style style = style_of(drawing->plot->styles[series]);
    if (drawing->plot->kind == FIGURE_BARS) {
        add_bars(drawing, block, series);
    } else if (drawing->plot->kind == FIGURE_HEAT_MAP) {
        add_heat_row(drawing, block, series);
    } else {
        if (drawing->plot->kind == FIGURE_LINES)
            add_layer(drawing, block, "1:2 with lines lc rgb '#%06x' dt %d lw 1.3", style.colour,
                      style.dash);
        // gnuplot's own error bars would blank out the markers under them.
        add_layer(drawing, block, "1:($2-$3):(0):(2*$3) with vectors nohead lc rgb '#%06x' lw 1.5",
                  style.colour);
        add_layer(drawing, block, "1:2 with points lc rgb '#%06x' pt %d ps marker", style.colour,
                  style.point);
    }
}

// Returns the first mark of the next panel.
static const Mark *draw_panel(Drawing *drawing, const Mark *start) {
    const Plot *plot = drawing->plot;
    const Mark *last = plot->marks + plot->count;
    canvas_place_panel(drawing->script, &drawing->canvas, plot, start->panel);
    set_axes(drawing);
    text_clear(&drawing->layers);
    // The model goes behind every series, so it takes a pass of its own.
    const int first_block = drawing->blocks;
    const Mark *end = start;
    for (const Mark *first = start; end < last && end->panel == start->panel; first = end) {
        while (end < last && end->panel == first->panel && end->series == first->series)
            end++;
        const int block = add_block(drawing, first, end);
        if (plot->kind != FIGURE_BARS && drawing->has_model)
            add_layer(drawing, block, "1:4 with lines lc rgb '#%06x' lw 5", MODEL_COLOUR);
    }
    int block = first_block;
    for (const Mark *mark = start; mark < end; mark++)
        if (mark == start || mark->series != mark[-1].series)
            add_series(drawing, block++, mark->series);
    text_add(drawing->script, "%s\nunset label\nunset arrow\n", text_string(&drawing->layers));
    return end;
}

void write_script(const Plot *plot, FigureSize size, Text *script, Text *data) {
    Drawing drawing = {plot, canvas_for(plot, size), plot_has_model(plot), .script = script,
                       .data = data};
    find_scales(&drawing);
    text_add(data, "# Columns: x (for bars and heat maps, a label's number), value, half of its "
                   "95%% interval (0 if it has none), prediction.\n");
    canvas_begin(script, &drawing.canvas, plot);
    for (const Mark *next = plot->marks; next < plot->marks + plot->count;)
        next = draw_panel(&drawing, next);
    text_add(script, "unset multiplot\n");
    text_free(&drawing.layers);
}
