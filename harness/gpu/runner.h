// The part of a benchmark that needs CUDA. The steps are called in the order that they stand here.
#pragma once

#include "harness/results/result.h"

typedef struct Trial Trial;

struct Runner {
    size_t state_bytes; // of Trial.state, which lasts for one point and starts as zeros
    // Of Trial.cache, which starts as zeros and lasts while points of this benchmark follow one
    // another. It is for input that is slow to make.
    size_t cache_bytes;
    bool untimed; // launch and check are called once, with nothing around them

    // Optional. A worker calls it when it comes to this benchmark, with the benchmark's points that
    // are still to do. They last as long as the worker. Its time counts towards the first point's.
    void (*prepare)(const Point *points, size_t count, const DeviceLimits *device);
    // Uses no GPU. Fills Trial.state, or says why this device must skip the point.
    bool (*plan)(const Point *point, const DeviceLimits *device, void *state, Error *why_not);
    bool (*set_up)(Trial *trial);
    // Optional, and only queues work. It comes before every launch, and is neither timed nor
    // counted.
    bool (*reset)(Trial *trial);
    // Only queues work. Every launch must leave the same output.
    bool (*launch)(Trial *trial);
    bool (*check)(Trial *trial);
    // Turns the timing into metrics, and takes any further measurement.
    bool (*conclude)(Trial *trial, const Timing *timing);
    // Optional. Releases what set_up took other than through trial_buffer, however far it came.
    bool (*tear_down)(Trial *trial);
    // Optional. Releases the host memory that the cache points to.
    void (*free_cache)(void *cache);
};
