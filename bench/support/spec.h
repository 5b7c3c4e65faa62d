// What a benchmark's spec.c needs. Nothing here needs CUDA.
#pragma once

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/results/query.h"

#include <math.h>
#include <stdlib.h>

#define WAVEFRONTS_COUNTER "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"
#define CONFLICTS_COUNTER "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"
#define INSTRUCTIONS_COUNTER "smsp__inst_executed.sum"
#define DRAM_BYTES_COUNTER "dram__bytes.sum"
