// Who won each histogram case: the rows that differ only in their strategy.
#pragma once

#include "bench/benchmarks.h"

void histogram_ranking(const Table *rows, Table *ranking);
void histogram_findings(const Table *rows, Text *lines);
