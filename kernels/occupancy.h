// A latency-bound kernel that also watches how many of its blocks share an SM.
#pragma once

#include "kernels/api.h"

enum { OCCUPANCY_THREADS = 128, OCCUPANCY_MAX_SMS = 1024, OCCUPANCY_TABLE_WORDS = 1 << 20 };

typedef struct {
    uint32_t resident[OCCUPANCY_MAX_SMS]; // zero between launches
    uint32_t most_resident;
    uint32_t l1_bytes;
} Census;

// Thread t of the grid follows `hops` links through L2 from word t of the table, where each word
// points 32 further on. It puts out where it ended, if its block's shared memory stayed its own.
typedef struct {
    int shared_bytes;
    int carveout; // percent, or -1 for the driver's choice
    int blocks, hops;
    bool probes_l1; // instead, one block finds how much of the table the L1 can hold
    const uint32_t *table;
    Census *census;
    uint32_t *out;
} OccupancyJob;

enum { OCCUPANCY_STREAMS = 4 };
typedef struct {
    struct CUstream_st *handles[OCCUPANCY_STREAMS];
} Streams;

// `streams` starts as zeros. Destroy them however far their creation came.
KERNEL_API cudaError_t occupancy_create_streams(Streams *streams);
KERNEL_API cudaError_t occupancy_destroy_streams(const Streams *streams);

KERNEL_API cudaError_t occupancy_launch(const OccupancyJob *job);
// The same in `count` equal parts, each on a stream of its own. The default stream waits for them.
KERNEL_API cudaError_t occupancy_streams_launch(const OccupancyJob *job, const Streams *streams,
                                                int count);
KERNEL_API cudaError_t occupancy_predict(const OccupancyJob *job, int *blocks_per_sm);
// Finds by trying: the most dynamic shared memory that a launch is accepted with.
KERNEL_API cudaError_t occupancy_largest_launch(bool with_opt_in, int *bytes);
