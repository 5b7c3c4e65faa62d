#include "harness/store/reader.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/store/csv.h"
#include "harness/store/decimal.h"

#include <stdlib.h>
#include <string.h>

bool info_read(const char *folder, Table *info, Error *error) {
    char *path = format_string("%s/run.csv", folder);
    bool ok = (file_exists(path) ||
               FAIL(error, "%s is not a result folder: it has no run.csv", folder)) &&
              csv_read(path, "key", CSV_MAY_BE_CUT, info, error);
    if (ok) {
        const char *format = info_value(info, "format");
        const double version = strtod(format, NULL);
        if (version > RESULT_FORMAT)
            ok = FAIL(error,
                      "%s is in format %.20s, and this smembench reads up to format %d; "
                      "update smembench",
                      path, format, RESULT_FORMAT);
        else if (version != RESULT_FORMAT)
            ok = FAIL(error, "%s gives no format: it needs the row 'format,%d'", path,
                      RESULT_FORMAT);
    }
    free(path);
    return ok;
}

static bool check_columns(const Sheet *sheet, Table *file, Error *error) {
    for (int column = 0; column < (int)sheet->rows.columns; column++) {
        const char *name = table_name(&sheet->rows, column);
        const int found = table_column(file, name);
        if (found >= 0)
            file->numeric[found] = sheet->rows.numeric[column];
        else if (find_axis(sheet->benchmark, name) || strcmp(name, "status") == 0)
            return FAIL(error, "the column '%s' is missing", name);
    }
    return true;
}

static bool add_cell(Sheet *sheet, const char *name, const char *cell, Error *error) {
    const Axis *axis = find_axis(sheet->benchmark, name);
    int word = axis && axis->choices ? find_word(axis->choices, cell) : -1;
    if (word >= 0)
        cell = axis->choices[word];
    if (axis && !*cell)
        return FAIL(error, "the axis '%s' has no value", name);
    if (strcmp(name, "status") == 0) {
        if (!choose_word(status_names, cell, "status", &word, error))
            return false;
        cell = status_names[word];
    }
    table_add(&sheet->rows, "%s", cell);
    return true;
}

static bool add_rows(Sheet *sheet, const Table *file, Error *error) {
    Table *rows = &sheet->rows;
    Text key = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < table_rows(file); row++) {
        for (int column = 0; ok && column < (int)rows->columns; column++) {
            const char *name = table_name(rows, column);
            ok = add_cell(sheet, name, table_text(file, row, name), error);
        }
        if (ok) {
            const size_t added = table_rows(rows) - 1;
            row_key(&key, sheet->benchmark, rows, added);
            ok = index_add(&sheet->keys, text_string(&key)) == added ||
                 FAIL(error, "the point %s appears twice", text_string(&key));
        }
        if (!ok && file->lines)
            error_locate(error, "line %zu", file->lines[row]);
    }
    text_free(&key);
    return ok;
}

bool sheet_take(Sheet *sheet, Table *file, Error *error) {
    sheet->rows = result_columns(sheet->benchmark, NULL, 0);
    const bool ok = check_columns(sheet, file, error) && normalize_numbers(file, error) &&
                    add_rows(sheet, file, error);
    table_free(file);
    return ok;
}

void sheet_free(Sheet *sheet) {
    table_free(&sheet->rows);
    index_free(&sheet->keys);
}

static bool read_sheet(const char *folder, Sheet *sheet, Error *error) {
    char *path = format_string("%s/%s.csv", folder, sheet->benchmark->name);
    Table file;
    bool ok = true;
    if (file_exists(path))
        ok = csv_read(path, "status", CSV_MAY_BE_CUT, &file, error) &&
             (sheet_take(sheet, &file, error) || FAIL_IN(error, "%s", path));
    else
        sheet->rows = result_columns(sheet->benchmark, NULL, 0);
    free(path);
    return ok;
}

bool run_read(Catalog catalog, const char *folder, Run *run, Error *error) {
    *run = (Run){.folder = folder};
    bool ok = info_read(folder, &run->info, error);
    for (; ok && *catalog; catalog++) {
        APPEND(run->sheets, run->sheet_count, (Sheet){.benchmark = *catalog});
        ok = read_sheet(folder, &run->sheets[run->sheet_count - 1], error);
    }
    if (!ok)
        run_free(run);
    return ok;
}

void run_free(Run *run) {
    for (size_t i = 0; i < run->sheet_count; i++)
        sheet_free(&run->sheets[i]);
    free(run->sheets);
    free(run->name);
    table_free(&run->info);
    *run = (Run){0};
}

static bool same_info(const Run *a, const Run *b, const char *key) {
    return strcmp(info_value(&a->info, key), info_value(&b->info, key)) == 0;
}

static bool is_further_shard(const Run *whole, const Run *shard) {
    if (!*info_value(&whole->info, "shard") || !*info_value(&shard->info, "shard") ||
        !same_info(whole, shard, "sweep_hash") || !same_info(whole, shard, "gpu") ||
        !same_info(whole, shard, "kernels_hash") || !same_info(whole, shard, "label"))
        return false;
    // A shard whose points are there already belongs to another run of the same sweep.
    for (size_t i = 0; i < shard->sheet_count; i++)
        for (size_t row = 0; row < shard->sheets[i].keys.count; row++)
            if (index_find(&whole->sheets[i].keys, shard->sheets[i].keys.keys[row], NULL))
                return false;
    return true;
}

static bool merge_shard(Run *whole, Run *shard, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < shard->sheet_count; i++) {
        char *key = format_string("version.%s", shard->sheets[i].benchmark->name);
        if (*info_value(&shard->info, key))
            info_set(&whole->info, key, "%s", info_value(&shard->info, key));
        free(key);
        ok = add_rows(&whole->sheets[i], &shard->sheets[i].rows, error);
    }
    info_set(&whole->info, "shard", "%s, %s", info_value(&whole->info, "shard"),
             info_value(&shard->info, "shard"));
    run_free(shard);
    return ok;
}

static const char *plain_name(const Run *run) {
    const char *label = info_value(&run->info, "label");
    const char *gpu = info_value(&run->info, "gpu");
    if (strncmp(gpu, "NVIDIA ", strlen("NVIDIA ")) == 0)
        gpu += strlen("NVIDIA ");
    if (*label)
        return label;
    return *gpu ? gpu : run->folder;
}

static void name_runs(Runs *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        const char *name = plain_name(&runs->runs[i]);
        size_t alike = 0;
        for (size_t other = 0; other < runs->count; other++)
            alike += strcmp(name, plain_name(&runs->runs[other])) == 0;
        runs->runs[i].name = alike > 1 ? format_string("%s #%zu", name, i + 1) : copy_string(name);
    }
}

bool runs_read(Catalog catalog, const char *const *folders, size_t count, Runs *runs,
               Error *error) {
    *runs = (Runs){allocate(count, sizeof(Run)), 0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Run *run = &runs->runs[runs->count];
        if (!(ok = run_read(catalog, folders[i], run, error)))
            break;
        Run *whole = runs->runs;
        while (whole < run && !is_further_shard(whole, run))
            whole++;
        if (whole < run)
            ok = merge_shard(whole, run, error);
        else
            runs->count++;
    }
    if (ok)
        name_runs(runs);
    else
        runs_free(runs);
    return ok;
}

void runs_free(Runs *runs) {
    for (size_t i = 0; i < runs->count; i++)
        run_free(&runs->runs[i]);
    free(runs->runs);
    *runs = (Runs){0};
}
