// Picking up a run where it stopped.
#pragma once

#include "harness/results/writer.h"
#include "harness/sweep/sweep.h"

// Refuses a folder whose build or sweep differs from `info`. Otherwise `info` becomes the folder's
// own, and `remaining` gets the points that have no row; free it whatever this returns.
bool resume_run(const Writer *writer, const Sweep *sweep, Table *info, Point **remaining,
                size_t *count, Error *error);
