// One figure or table on the report's page.
#pragma once

#include "harness/report/exhibit.h"

// With its caption, its files to save, and the command that makes it.
void page_add_exhibit(Text *page, const Exhibit *exhibit, const Drawings *drawings);
