// GPUs that people have, for planning against.
#pragma once

#include "tests/unit/cuda/small_card.h"

typedef struct {
    int arch, sms, block_kib, l2_mib, memory_gib;
} NamedCard;

// clang-format off
#define GTX_1080 {.arch = 61, .sms = 20, .block_kib = 48, .l2_mib = 2, .memory_gib = 8}
#define T4       {.arch = 75, .sms = 40, .block_kib = 64, .l2_mib = 4, .memory_gib = 15}
#define A100     {.arch = 80, .sms = 108, .block_kib = 163, .l2_mib = 40, .memory_gib = 40}
#define ORIN     {.arch = 87, .sms = 16, .block_kib = 163, .l2_mib = 4, .memory_gib = 30}
#define RTX_4090 {.arch = 89, .sms = 128, .block_kib = 99, .l2_mib = 72, .memory_gib = 24}
#define B200     {.arch = 100, .sms = 148, .block_kib = 227, .l2_mib = 126, .memory_gib = 179}
#define RTX_5090 {.arch = 120, .sms = 170, .block_kib = 99, .l2_mib = 96, .memory_gib = 32}
// clang-format on

static inline DeviceLimits named_card(NamedCard card) {
    DeviceLimits device = small_card(nearest_capacity(card.arch));
    device.sms = card.sms;
    device.l2_bytes = card.l2_mib << 20;
    device.memory_bytes = card.memory_gib * GIB;
    device.free_bytes = device.memory_bytes - GIB;
    return device;
}
