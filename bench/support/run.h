// What a benchmark's run.c needs.
#pragma once

#include "bench/support/spec.h"
#include "harness/gpu/timing.h"

static inline bool needs_arch(const DeviceLimits *device, int arch, const char *feature,
                              Error *why_not) {
    return device->arch >= arch ||
           FAIL(why_not, "%s needs sm_%d or later, and this is sm_%d", feature, arch, device->arch);
}

static inline bool fits_block(const DeviceLimits *device, int64_t bytes, Error *why_not) {
    return bytes <= device->shared_opt_in ||
           FAIL(why_not, "it needs %lld bytes of shared memory, and a block can have %d",
                (long long)bytes, device->shared_opt_in);
}

// A larger input is shrunk; the rest of the memory is for output and scratch.
static inline bool input_fits(const DeviceLimits *device, int64_t bytes) {
    return bytes <= device->free_bytes / 3;
}

// The rate at which the timed launch moved `bytes`.
static inline double gb_per_second(double bytes, const Timing *timing) {
    return bytes / timing->microseconds.median / 1e3;
}

// Turns a rate in billions per second into one per clock per SM.
static inline double per_clock_and_sm(double rate, const Trial *trial, const Timing *timing) {
    return 1e3 * rate / timing->sm_mhz / trial->device->sms;
}
