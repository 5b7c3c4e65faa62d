// Reading result folders back.
#pragma once

#include "harness/base/index.h"
#include "harness/store/format.h"

// One benchmark's rows, with the columns and spellings that smembench writes.
typedef struct {
    const Benchmark *benchmark;
    Table rows;
    Index keys; // a key's number is its row
} Sheet;

typedef struct {
    const char *folder;
    Table info;
    Sheet *sheets; // one for each benchmark of the catalog, perhaps with no rows
    size_t sheet_count;
    char *name; // for legends and tables; set by runs_read
} Run;

// Checks the format's version too.
bool info_read(const char *folder, Table *info, Error *error);
bool run_read(Catalog catalog, const char *folder, Run *run, Error *error);
void run_free(Run *run);
// Moves the rows of `file` into the sheet, which starts as {benchmark}.
bool sheet_take(Sheet *sheet, Table *file, Error *error);
void sheet_free(Sheet *sheet);

typedef struct {
    Run *runs;
    size_t count;
} Runs;

// The shards of one sweep on one GPU model become one run. Each run gets a distinct name.
bool runs_read(Catalog catalog, const char *const *folders, size_t count, Runs *runs, Error *error);
void runs_free(Runs *runs);
