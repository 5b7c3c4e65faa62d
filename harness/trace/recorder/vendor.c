#include "harness/trace/recorder/vendor.h"

#include "harness/trace/recorder/saving.h"

#include <dlfcn.h>

Vendor vendor;

typedef struct {
    const char *name;
    void **pointer;
} Symbol;

static bool load(const char *path, const Symbol *symbols, size_t count, Error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        *symbols[i].pointer = dlsym(library, symbols[i].name);
        if (!*symbols[i].pointer)
            return FAIL(error, "%s has no %s", path, symbols[i].name);
    }
    return true;
}

#define SYMBOL(function) {.name = #function, .pointer = (void **)&vendor.function},

bool vendor_load(const char *sanitizer_library, Error *error) {
    const Symbol sanitizer[] = {VENDOR_SANITIZER_FUNCTIONS(SYMBOL)};
    const Symbol driver[] = {VENDOR_DRIVER_FUNCTIONS(SYMBOL)};
    return load(sanitizer_library, sanitizer, COUNT_OF(sanitizer), error) &&
           load("libcuda.so.1", driver, COUNT_OF(driver), error);
}

bool sanitizer_succeeded(SanitizerResult result, const char *function) {
    if (result == SANITIZER_SUCCESS)
        return true;
    const char *name = NULL;
    if (vendor.sanitizerGetResultString(result, &name) != SANITIZER_SUCCESS)
        name = "an unknown error";
    note_problem("%s failed with %s", function, name);
    return false;
}
