// Who won each histogram case: the rows that differ only in their strategy.
#pragma once

#include "bench/support/spec.h"

void histogram_ranking(const Sheet *sheet, Table *ranking);
void histogram_findings(const Sheet *sheet, Text *lines);
