#include "harness/sweep/resume.h"

#include "harness/base/memory.h"
#include "harness/store/reader.h"

#include <string.h>

static bool adopt_info(const char *folder, Table *info, Error *error) {
    static const struct {
        const char *key, *what;
    } must_match[] = {
        {"version", "build"}, {"kernels_hash", "build"},
        {"toolkit", "build"}, {"seed", "sweep"},
        {"shard", "sweep"},   {"sweep_hash", "sweep, or other --metric or --raw options"},
    };
    Table earlier = {0};
    bool ok = info_read(folder, &earlier, error);
    for (size_t i = 0; ok && i < COUNT_OF(must_match); i++) {
        const char *key = must_match[i].key;
        ok = strcmp(info_value(&earlier, key), info_value(info, key)) == 0 ||
             FAIL(error, "it holds another %s: its %s is '%s', not '%s'", must_match[i].what, key,
                  info_value(&earlier, key), info_value(info, key));
    }
    table_free(ok ? info : &earlier);
    if (ok)
        *info = earlier;
    return ok;
}

static bool find_remaining(const Writer *writer, const Sweep *sweep, const Run *run,
                           Point **remaining, size_t *count, Error *error) {
    Text key = {0};
    *count = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        const Point *point = &sweep->points[i];
        const Sheet *sheet = run->sheets;
        while (sheet->benchmark != point->benchmark)
            sheet++;
        point_key(&key, point);
        if (!index_find(&sheet->keys, text_string(&key), NULL))
            APPEND(*remaining, *count, *point);
    }
    text_free(&key);
    return *count == 0 || writer_mend_samples(writer, *remaining, error);
}

bool resume_run(const Writer *writer, const Sweep *sweep, Table *info, Point **remaining,
                size_t *count, Error *error) {
    Run run = {0};
    bool ok = adopt_info(writer->folder, info, error);
    for (Catalog entry = sweep->catalog; ok && *entry; entry++)
        ok = writer_mend_rows(writer, *entry, error);
    ok = ok && run_read(sweep->catalog, writer->folder, &run, error) &&
         find_remaining(writer, sweep, &run, remaining, count, error);
    run_free(&run);
    return ok || FAIL_IN(error, "cannot resume %s", writer->folder);
}
