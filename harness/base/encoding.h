// Text as other programs save it, turned into plain UTF-8.
#pragma once

#include "harness/base/text.h"

// A byte-order mark names the encoding, and without one it is UTF-8. A byte that does not belong
// becomes U+FFFD, any line end "\n" and a no-break space a space. Fails on binary data.
bool decode_text(const char *bytes, size_t length, Text *text, Error *error);

// Adds `string` with control characters and invalid UTF-8 made harmless, on one line.
void text_add_printable(Text *text, const char *string);
