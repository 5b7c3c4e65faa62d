// What a GPU is and what it can hold: all that planning a point may know of it.
#pragma once

#include <stdint.h>

typedef struct {
    char name[256];
    int arch; // 90 for sm_90
    int sms;
    int threads_per_sm;
    int shared_per_sm;
    int shared_per_block; // without opt-in
    int shared_opt_in;
    int shared_reserved; // taken from the SM for each block, beside the block's own
    int l2_bytes;
    int64_t memory_bytes;
    int64_t free_bytes;
} DeviceLimits;
