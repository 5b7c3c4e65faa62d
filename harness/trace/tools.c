#include "harness/trace/tools.h"

#include "harness/base/index.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

#define RECORDER "libsmembench-trace.so"
#define SANITIZER "libsanitizer-public.so"

// The first of the NULL-ended `names` that exists under the first folder that has one, or NULL.
static char *find_file(const Index *folders, const char *const *names) {
    for (size_t i = 0; i < folders->count; i++)
        for (const char *const *name = names; *name; name++) {
            char *path = format_string("%s/%s", folders->keys[i], *name);
            char *found = realpath(path, NULL);
            free(path);
            if (found)
                return found;
        }
    return NULL;
}

// Adds each folder of a list such as PATH.
static void add_folders(Index *folders, const char *list) {
    char *copy = copy_string(list ? list : "");
    char *rest = copy;
    for (const char *folder = strsep(&rest, ":"); folder; folder = strsep(&rest, ":"))
        if (*folder == '/')
            index_add(folders, folder);
    free(copy);
}

// Beside the program, as in a build folder, and where it is installed.
static void add_own_folders(Index *folders) {
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return;
    *strrchr(program, '/') = '\0';
    char *installed = format_string("%s/../lib/smembench", program);
    index_add(folders, program);
    index_add(folders, installed);
    free(installed);
    free(program);
}

static void add_toolkit_folders(Index *folders) {
    add_folders(folders, getenv("CUDA_HOME"));
    add_folders(folders, getenv("CUDA_PATH"));
    add_folders(folders, BUILD_TOOL_FOLDERS);
    add_folders(folders, getenv("CONDA_PREFIX"));
    add_folders(folders, getenv("PATH"));
    add_folders(folders, getenv("LD_LIBRARY_PATH"));
    add_folders(folders, "/usr/local/cuda");
}

bool find_trace_tools(TraceTools *tools, Error *error) {
    Index folders = {0};
    add_own_folders(&folders);
    tools->recorder = find_file(&folders, (const char *[]){RECORDER, NULL});
    add_toolkit_folders(&folders);
    tools->sanitizer = find_file(
        &folders, (const char *[]){SANITIZER, "compute-sanitizer/" SANITIZER,
                                   "../compute-sanitizer/" SANITIZER, "lib/" SANITIZER, NULL});
    tools->nvdisasm = find_file(&folders, (const char *[]){"nvdisasm", "bin/nvdisasm", NULL});
    index_free(&folders);
    if (!tools->recorder)
        return FAIL(error, "there is no " RECORDER ": smembench was built without CUDA or NVIDIA's "
                           "Sanitizer API; run scripts/setup.sh and build again");
    if (!tools->sanitizer || !tools->nvdisasm)
        return FAIL(error,
                    "%s was not found; set CUDA_HOME to a toolkit that has it, or install "
                    "conda-forge's %s",
                    tools->sanitizer ? "nvdisasm" : "the Sanitizer API (" SANITIZER ")",
                    tools->sanitizer ? "cuda-nvdisasm" : "cuda-sanitizer-api");
    return true;
}

void trace_tools_free(TraceTools *tools) {
    free(tools->recorder);
    free(tools->sanitizer);
    free(tools->nvdisasm);
}

void describe_trace_tools(Table *info) {
    TraceTools tools;
    Error missing;
    table_add(info, "trace");
    if (find_trace_tools(&tools, &missing))
        table_add(info, "ready, with the Sanitizer API in %s", tools.sanitizer);
    else
        table_add(info, "none: %s", missing.text);
    trace_tools_free(&tools);
}
