// cmocka, and two assertions on errors.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "bench/catalog.h"
#include "bench/support/spec.h"

#include <stdio.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

static Error error __attribute__((unused));

static inline void assert_works(bool ok) {
    if (!ok) {
        fail_msg("%s", error.text);
        abort(); // tells the analyser that a failure does not return
    }
}

static inline void assert_refused(bool ok, const char *message) {
    if (ok || !strstr(error.text, message))
        fail_msg("expected '%s', got '%s'", message, ok ? "success" : error.text);
}
