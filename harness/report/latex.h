// LaTeX that needs only the booktabs package and fits a column of a two-column paper.
#pragma once

#include "harness/results/table.h"

// Adds text that is already printable, so that LaTeX sets it as it is.
void latex_add_text(Text *out, const char *text);
// Cells wrap where they must. A table that is still too wide goes on in further tabulars, each with
// the leading text columns again, and so does one that is too long for a page.
// `heading` stands above the columns' names, and may be NULL.
void latex_add_table(Text *out, const Table *table, const char *heading);
