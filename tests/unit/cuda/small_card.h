// A small GPU of each architecture, for planning against.
#pragma once

#include "harness/base/number.h"
#include "harness/model/capacity.h"
#include "harness/results/device.h"

static inline DeviceLimits small_card(const Capacity *capacity) {
    return (DeviceLimits){"",
                          capacity->arch,
                          14,
                          capacity->threads_per_sm,
                          capacity->sm_kib << 10,
                          48 << 10,
                          capacity->block_kib << 10,
                          capacity->arch >= 80 ? 1024 : 0,
                          1 << 20,
                          4 * GIB,
                          3 * GIB + 512 * MIB};
}
