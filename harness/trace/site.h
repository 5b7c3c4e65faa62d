// What the device counted at a site, read in the light of the instruction's opcode.
#pragma once

#include "harness/trace/spool.h"
#include "harness/trace/trace.h"

void add_site_counts(Instruction *instruction, const SpoolSite *site);
void add_spooled_sample(Instruction *instruction, const SpoolSample *spooled, int64_t requests);
