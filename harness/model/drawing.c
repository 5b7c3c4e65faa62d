#include "harness/model/reasons.h"

typedef struct {
    int lane;  // the lowest that is served here
    int lanes; // 0 for an idle bank
    bool waited;
} Cell;

typedef struct {
    int rows;
    Cell cells[LANES][BANKS];
} Grid;

static void fill_grid(const Request *request, Grid *grid) {
    const Cost cost = request_cost(request);
    int wavefronts[LANES];
    int group_start[LANES];
    request_schedule(request, wavefronts);
    *grid = (Grid){.rows = cost.wavefronts};
    for (int lane = 0; lane < LANES; lane++)
        group_start[lane] = INACTIVE;
    for (int lane = 0; lane < LANES; lane++) {
        if (wavefronts[lane] == INACTIVE)
            continue;
        // A group's first active lane never waits.
        int *start = &group_start[lane / cost.group_lanes];
        *start = *start == INACTIVE ? wavefronts[lane] : *start;
        for (int byte = 0; byte < request->width; byte += BANK_BYTES) {
            Cell *cell = &grid->cells[wavefronts[lane]][bank_of(request->offsets[lane] + byte)];
            *cell =
                (Cell){cell->lanes ? cell->lane : lane, cell->lanes + 1, wavefronts[lane] > *start};
        }
    }
}

void draw_in_text(Text *out, const Request *request, bool colour) {
    Grid grid;
    fill_grid(request, &grid);
    text_add(out, "Lanes on the banks, a row for each wavefront ('+': with other lanes; '!': a "
                  "conflict)\nbank");
    for (int bank = 0; bank < BANKS; bank++)
        text_add(out, "%3d", bank);
    for (int row = 0; row < grid.rows; row++) {
        bool waited = false;
        for (int bank = 0; bank < BANKS; bank++)
            waited |= grid.cells[row][bank].waited;
        text_add(out, "\n%s%2d%c ", colour && waited ? "\033[31m" : "", row + 1,
                 waited ? '!' : ' ');
        for (const Cell *cell = grid.cells[row]; cell < grid.cells[row] + BANKS; cell++)
            if (cell->lanes)
                text_add(out, cell->lanes > 1 ? "%+3d" : "%3d", cell->lane);
            else
                text_add(out, "  .");
        text_add(out, "%s", colour && waited ? "\033[0m" : "");
    }
    text_add(out, "\n");
}

void draw_as_svg(Text *out, const Request *request) {
    enum { CELL = 26, LEFT = 90, TOP = 62, WIDTH = LEFT + BANKS * CELL + 12 };
    Grid grid;
    fill_grid(request, &grid);
    const int height = TOP + grid.rows * CELL + 36;
    text_add(out,
             "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 "
             "%d %d\" font-family=\"sans-serif\" font-size=\"11\">\n"
             "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
             "<text x=\"12\" y=\"24\" font-size=\"15\">%s, %d bytes a lane. Predicted wavefronts: "
             "%d; conflicts: %d</text>\n"
             "<text x=\"12\" y=\"%d\">Numbers are lanes; + means with other lanes. Dark cells wait "
             "because of a conflict.</text>\n"
             "<text x=\"12\" y=\"%d\">bank</text>\n",
             WIDTH, height, WIDTH, height, op_names[request->op], request->width, grid.rows,
             request_cost(request).conflicts, height - 12, TOP - 8);
    for (int bank = 0; bank < BANKS; bank++)
        text_add(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%d</text>\n",
                 LEFT + bank * CELL + CELL / 2, TOP - 8, bank);
    for (int row = 0; row < grid.rows; row++) {
        const int y = TOP + row * CELL;
        text_add(out, "<text x=\"12\" y=\"%d\">wavefront %d</text>\n", y + 17, row + 1);
        for (int bank = 0; bank < BANKS; bank++) {
            const Cell *cell = &grid.cells[row][bank];
            const char *busy = cell->waited ? "#a33b00" : "#a8d8f5";
            text_add(out,
                     "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\" "
                     "stroke=\"white\"/>\n",
                     LEFT + bank * CELL, y, CELL, CELL, cell->lanes ? busy : "#f1f1f1");
            if (cell->lanes)
                text_add(out,
                         "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\" fill=\"%s\">%s%d</text>\n",
                         LEFT + bank * CELL + CELL / 2, y + 17, cell->waited ? "white" : "black",
                         cell->lanes > 1 ? "+" : "", cell->lane);
        }
    }
    text_add(out, "</svg>\n");
}
