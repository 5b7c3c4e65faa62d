#include "harness/report/images.h"

#include "harness/base/file.h"
#include "harness/report/gnuplot.h"
#include "harness/report/script.h"

#include <stdlib.h>

static bool save(const char *folder, const Plot *plot, const char *suffix, const Text *content,
                 Error *error) {
    char *path = format_string("%s/%s.%s", folder, plot->name, suffix);
    const bool ok = write_file(path, content->bytes, content->length, error);
    free(path);
    return ok;
}

static bool render(const Plot *plot, const char *folder, FigureSize size, const Text scripts[2],
                   Text svg[2], Error *error) {
    Text pdf = {0};
    Text png = {0};
    struct {
        const char *format;
        FigureSize size;
        Text *image;
        Gnuplot gnuplot;
    } jobs[] = {{"png", size, &png},
                {"pdf", size, &pdf},
                {"svg", SIZE_PAGE, &svg[SIZE_PAGE]},
                {"svg", SIZE_COLUMN, &svg[SIZE_COLUMN]}};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        char *setup = format_string("format='%s'; piped=1", jobs[i].format);
        jobs[i].gnuplot = gnuplot_start(folder, setup, &scripts[jobs[i].size]);
        free(setup);
    }
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        ok &= gnuplot_finish(&jobs[i].gnuplot, jobs[i].image, error);
    for (size_t i = 0; ok && i < COUNT_OF(jobs); i++)
        ok = jobs[i].size != size || save(folder, plot, jobs[i].format, jobs[i].image, error);
    text_free(&pdf);
    text_free(&png);
    return ok;
}

bool draw_images(const Plot *plot, const char *folder, FigureSize size, Text svg[2], Error *error) {
    Text scripts[2] = {0};
    Text data = {0};
    for (int each = SIZE_PAGE; each <= SIZE_COLUMN; each++) {
        text_clear(&data);
        write_script(plot, (FigureSize)each, &scripts[each], &data);
    }
    const bool ok = save(folder, plot, "dat", &data, error) &&
                    save(folder, plot, "gp", &scripts[size], error) &&
                    render(plot, folder, size, scripts, svg, error);
    text_free(&scripts[SIZE_PAGE]);
    text_free(&scripts[SIZE_COLUMN]);
    text_free(&data);
    return ok || FAIL_IN(error, "figure %s", plot->name);
}
