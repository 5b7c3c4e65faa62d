// Joining the shards of one sweep into one run.
#pragma once

#include "harness/results/reader.h"

bool is_further_shard(const Run *whole, const Run *shard);
// The whole's `shard` then lists them all, `points` is their sum, and it is `complete` only if
// each of them is.
bool merge_shard(Run *whole, const Run *shard, Error *error);
