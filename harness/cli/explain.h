// The three forms of `explain`: a block's accesses, one warp's request, and a file of requests.
#pragma once

#include "harness/cli/block_options.h"

// `svg` is the path of the picture, or NULL.
ExitStatus explain_block(const Arguments *arguments, const Rule *rule, Format format,
                         const char *svg, Error *error);
ExitStatus explain_batch(const char *path, const Rule *rule, Format format, Error *error);

// The columns for single requests, and a row of them.
Table request_columns(void);
void add_request_cells(Table *table, const Request *request, Cost cost);
// Unknown for cp.async.cg, whose cost depends as much on the global addresses.
Cost cost_without_sources(const Rule *rule, const Request *request);
// Says that, and what it would cost from consecutive global bytes.
void add_lack_of_sources(Text *out, const Rule *rule, const Request *request);
// Why it costs what it does, and its lanes on the banks.
void add_request_story(Text *out, const Rule *rule, const Request *request);
// Writes its picture, or fails with the cause if there is no request.
ExitStatus draw_request(const char *path, const Rule *rule, const Request *request, Error *error);
