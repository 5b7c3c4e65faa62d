// Reading result folders back.
#pragma once

#include "harness/results/description.h"
#include "harness/results/sheet.h"

typedef struct {
    const char *folder;
    char *name; // for legends and tables; no two runs have the same
    Table info;
    Sheet *sheets; // one for each benchmark of Runs.catalog, perhaps with no rows
    size_t sheet_count;
} Run;

typedef struct {
    Run *runs;
    size_t count;
    Catalog catalog; // every benchmark and column that the program or any of the runs knows
    Descriptions *descriptions;
} Runs;

// Checks the format's version too.
bool info_read(const char *folder, Table *info, Error *error);

// The shards of one sweep on one GPU model become one run.
bool runs_read(Catalog built_in, const char *const *folders, size_t count, Runs *runs,
               Error *error);
// Keeps only the rows that one of the selections, as typed after --select, picks; with no
// selection, all of them. A selection that picks no row of any run is an error.
bool runs_select(Runs *runs, const char *const *texts, size_t count, Error *error);
void runs_free(Runs *runs);

// NULL if there is no such benchmark.
const Sheet *run_sheet(const Run *run, const char *benchmark);
// The value of KEY.BENCHMARK in run.csv, or empty.
const char *run_benchmark_info(const Run *run, const char *key, const char *benchmark);
