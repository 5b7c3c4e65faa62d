#include "harness/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

void error_locate(Error *error, const char *format, ...) {
    const Error cause = *error;
    char context[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", context, cause.text);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("smembench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

ExitStatus give_up(ExitStatus status, const Error *error) {
    say("%s", error->text);
    return status;
}
