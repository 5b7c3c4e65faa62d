// Text as other programs save it, turned into plain UTF-8.
#pragma once

#include "harness/base/text.h"

// Accepts UTF-8, UTF-16 and Windows-1252, with or without a byte-order mark, and any line end.
// No-break spaces become spaces. Fails on binary data.
bool decode_text(const char *bytes, size_t length, Text *text, Error *error);

// Adds `string` with control characters and invalid UTF-8 made harmless, on one line.
void text_add_printable(Text *text, const char *string);
