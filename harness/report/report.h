// A folder of figures and one page, from result folders.
#pragma once

#include "harness/report/canvas.h"
#include "harness/results/reader.h"

typedef struct {
    const char *folder, *title;
    FigureSize size;
    bool published;
} ReportSettings;

bool write_report(const Runs *runs, const ReportSettings *settings, size_t *figures, Error *error);
