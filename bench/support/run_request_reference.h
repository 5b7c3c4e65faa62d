// What the kernels of kernels/access.h must put out, worked out on the host.
#pragma once

#include "kernels/access.h"

// Fills one row of a copy's source, so that each lane brings what a store would write.
void reference_source_row(const AccessJob *job, char row[ACCESS_SOURCE_ROW_BYTES]);
void reference_throughput(const AccessJob *job, uint32_t expected[FULL_BLOCK]);
// For a chain of ACCESS_CHAIN requests.
void reference_latency(const AccessJob *job, uint32_t expected[WARP]);
