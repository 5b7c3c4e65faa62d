// What --arch and --rule mean, for every command that takes them.
#pragma once

#include "harness/model/rule.h"
#include "harness/results/benchmark.h"

// The built-in rule of `arch`, or the one learned from the run in `folder`, whose architecture may
// be one that this program does not know. With both NULL it is the default rule.
bool choose_rule(Catalog catalog, const char *arch, const char *folder, Rule *rule, Error *error);
