// Numbers that a spreadsheet has rewritten: decimal commas, thousands marks, "4.0" for 4.
#pragma once

#include "harness/results/table.h"

// Rewrites every cell of the table's numeric columns the way smembench writes it. The decimal mark
// is taken from the cells that show it plainly; "1,234" with no such cell is an error.
bool normalize_numbers(Table *table, Error *error);
