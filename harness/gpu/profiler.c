#include "harness/gpu/profiler.h"

#include "harness/base/library.h"
#include "harness/base/memory.h"

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdio.h>
#include <stdlib.h>

// CUPTI is loaded at run time, so that the program starts on a machine that lacks it.
#define CUPTI_FUNCTIONS(X)                                                                         \
    X(GetResultString)                                                                             \
    X(ProfilerInitialize)                                                                          \
    X(DeviceGetChipName)                                                                           \
    X(ProfilerGetCounterAvailability)                                                              \
    X(ProfilerHostGetSupportedChips)                                                               \
    X(ProfilerHostInitialize)                                                                      \
    X(ProfilerHostDeinitialize)                                                                    \
    X(ProfilerHostConfigAddMetrics)                                                                \
    X(ProfilerHostGetConfigImageSize)                                                              \
    X(ProfilerHostGetConfigImage)                                                                  \
    X(ProfilerHostEvaluateToGpuValues)                                                             \
    X(RangeProfilerEnable)                                                                         \
    X(RangeProfilerDisable)                                                                        \
    X(RangeProfilerGetCounterDataSize)                                                             \
    X(RangeProfilerCounterDataImageInitialize)                                                     \
    X(RangeProfilerSetConfig)                                                                      \
    X(RangeProfilerStart)                                                                          \
    X(RangeProfilerStop)                                                                           \
    X(RangeProfilerPushRange)                                                                      \
    X(RangeProfilerPopRange)                                                                       \
    X(RangeProfilerDecodeData)                                                                     \
    X(RangeProfilerGetCounterDataInfo)

#define DECLARE(name) __typeof__(&cupti##name) name; // NOLINT(bugprone-macro-parentheses)
static struct { CUPTI_FUNCTIONS(DECLARE) } cupti;

#define PARAMETERS(type, name, ...)                                                                \
    CUpti_##type##_Params name = {.structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__}
#define CALL(name, parameters) succeeded(cupti.name(parameters), #name, error)

enum { MAX_PASSES = 256 };

typedef struct {
    uint8_t *bytes;
    size_t size;
} Image;

struct Profiler {
    char chip[32];
    CUcontext context;
    Image availability, config, data;
    CUpti_Profiler_Host_Object *host;
    CUpti_RangeProfiler_Object *session;
    const char **names;
    size_t name_count;
    size_t max_ranges;
    size_t ranges; // pushed in this pass
};

static bool succeeded(CUptiResult result, const char *call, Error *error) {
    switch (result) {
    case CUPTI_SUCCESS:
        return true;
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return FAIL(error, "the driver lets only administrators read them; run as root, or have "
                           "the nvidia module loaded with NVreg_RestrictProfilingToAdminUsers=0");
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return FAIL(error, "another profiler holds them; close Nsight, or pause DCGM with "
                           "'dcgmi profile --pause'");
    default:
        break;
    }
    const char *name = NULL;
    if (cupti.GetResultString(result, &name) != CUPTI_SUCCESS)
        name = "an unknown error";
    return FAIL(error,
                "cupti%s gave %s; they need Volta or later, a driver as new as the toolkit, no "
                "MPS, no sandbox that hides them and no other profiler",
                call, name);
}

static bool load_cupti(Error *error) {
    // CUPTI asks for its helpers by name, so load those of its own toolkit first.
    const char *const paths[] = {CUPTI_FOLDER "/" CUPTI_LIBRARY, CUPTI_LIBRARY, NULL};
    const bool has_helpers =
        library_load((const char *[]){CUPTI_FOLDER "/libnvperf_host.so", NULL}, NULL, 0, error) ==
            LIBRARY_LOADED &&
        library_load((const char *[]){CUPTI_FOLDER "/libnvperf_target.so", NULL}, NULL, 0, error) ==
            LIBRARY_LOADED;
#define SYMBOL(function) {.name = "cupti" #function, .pointer = &cupti.function},
    const Symbol symbols[] = {CUPTI_FUNCTIONS(SYMBOL)};
    const LibraryState state =
        library_load(paths + !has_helpers, symbols, COUNT_OF(symbols), error);
    if (state == LIBRARY_MISSING)
        return FAIL(error, "%s was not found; add its folder to LD_LIBRARY_PATH", CUPTI_LIBRARY);
    return state == LIBRARY_LOADED ||
           FAIL(error, "%s has no range profiler; use that of CUDA 12.6 Update 2 or later",
                CUPTI_LIBRARY);
}

static void resize(Image *image, size_t size) {
    free(image->bytes);
    *image = (Image){allocate(size, 1), size};
}

static bool attach(Profiler *profiler, int device, Error *error) {
    // Not every toolkit has a libcuda to link with.
    __typeof__(&cuCtxGetCurrent) current_context = NULL;
    const Symbol symbol = {.name = "cuCtxGetCurrent", .pointer = &current_context};
    if (library_load((const char *[]){"libcuda.so.1", NULL}, &symbol, 1, error) != LIBRARY_LOADED ||
        current_context(&profiler->context) != CUDA_SUCCESS)
        return FAIL(error, "the driver gave no CUDA context");
    PARAMETERS(Profiler_Initialize, initialize, .pPriv = NULL);
    PARAMETERS(Device_GetChipName, chip, .deviceIndex = (size_t)device);
    PARAMETERS(Profiler_GetCounterAvailability, available, .ctx = profiler->context);
    if (!CALL(ProfilerInitialize, &initialize) || !CALL(DeviceGetChipName, &chip) ||
        !CALL(ProfilerGetCounterAvailability, &available))
        return false;
    snprintf(profiler->chip, sizeof profiler->chip, "%s", chip.pChipName);
    resize(&profiler->availability, available.counterAvailabilityImageSize);
    available.pCounterAvailabilityImage = profiler->availability.bytes;
    return CALL(ProfilerGetCounterAvailability, &available);
}

bool profiler_list_chips(const char *const **chips, size_t *count, Error *error) {
    PARAMETERS(Profiler_Host_GetSupportedChips, list, .pPriv = NULL);
    if (!load_cupti(error) || !CALL(ProfilerHostGetSupportedChips, &list))
        return false;
    *chips = list.ppChipNames;
    *count = list.numChips;
    return true;
}

bool profiler_open_chip(const char *chip, Profiler **profiler, Error *error) {
    if (!load_cupti(error))
        return false;
    *profiler = allocate(1, sizeof **profiler);
    snprintf((*profiler)->chip, sizeof(*profiler)->chip, "%s", chip);
    return true;
}

bool profiler_open(int device, Profiler **profiler, Error *error) {
    if (!profiler_open_chip("", profiler, error))
        return false;
    if (attach(*profiler, device, error))
        return true;
    profiler_close(*profiler);
    *profiler = NULL;
    return false;
}

static bool release_host(Profiler *profiler, Error *error) {
    PARAMETERS(Profiler_Host_Deinitialize, release, .pHostObject = profiler->host);
    profiler->host = NULL;
    return !release.pHostObject || CALL(ProfilerHostDeinitialize, &release);
}

void profiler_close(Profiler *profiler) {
    Error error;
    if (!profiler)
        return;
    if (!release_host(profiler, &error))
        say("%s", error.text);
    free(profiler->availability.bytes);
    free(profiler->config.bytes);
    free(profiler->data.bytes);
    free(profiler);
}

// A host object that has refused a name refuses every later one, so each try gets its own.
static bool try_metrics(Profiler *profiler, const char **names, size_t count, bool *known,
                        Error *error) {
    PARAMETERS(Profiler_Host_Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
               .pChipName = profiler->chip,
               .pCounterAvailabilityImage = profiler->availability.bytes);
    if (!release_host(profiler, error) || !CALL(ProfilerHostInitialize, &host))
        return false;
    profiler->host = host.pHostObject;
    PARAMETERS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = profiler->host,
               .ppMetricNames = names, .numMetrics = count);
    *known = cupti.ProfilerHostConfigAddMetrics(&add) == CUPTI_SUCCESS;
    return true;
}

bool profiler_knows(Profiler *profiler, const char *name, bool *known, Error *error) {
    return try_metrics(profiler, &name, 1, known, error);
}

static bool name_the_unknown(Profiler *profiler, const char **names, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        bool known = false;
        if (!profiler_knows(profiler, names[i], &known, error))
            return false;
        if (!known)
            return FAIL(error,
                        "%s has no metric '%s'; 'ncu --query-metrics' lists them, and a name "
                        "needs a suffix such as .sum or .avg",
                        profiler->chip, names[i]);
    }
    return FAIL(error, "%s cannot count these metrics together; name fewer", profiler->chip);
}

bool profiler_select(Profiler *profiler, const char **names, size_t count, Error *error) {
    // Added in one call, metrics share passes.
    bool known = false;
    if (!try_metrics(profiler, names, count, &known, error))
        return false;
    if (!known)
        return name_the_unknown(profiler, names, count, error);
    profiler->names = names;
    profiler->name_count = count;
    PARAMETERS(Profiler_Host_GetConfigImageSize, size, .pHostObject = profiler->host);
    if (!CALL(ProfilerHostGetConfigImageSize, &size))
        return false;
    resize(&profiler->config, size.configImageSize);
    PARAMETERS(Profiler_Host_GetConfigImage, image, .pHostObject = profiler->host,
               .configImageSize = profiler->config.size, .pConfigImage = profiler->config.bytes);
    return CALL(ProfilerHostGetConfigImage, &image);
}

// Asking for the size takes milliseconds, so it is done once for a session.
static bool size_data(Profiler *profiler, Error *error) {
    PARAMETERS(RangeProfiler_GetCounterDataSize, size, .pRangeProfilerObject = profiler->session,
               .pMetricNames = profiler->names, .numMetrics = profiler->name_count,
               .maxNumOfRanges = profiler->max_ranges,
               .maxNumRangeTreeNodes = (uint32_t)profiler->max_ranges);
    if (!CALL(RangeProfilerGetCounterDataSize, &size))
        return false;
    resize(&profiler->data, size.counterDataSize);
    return true;
}

static bool prepare_data(Profiler *profiler, Error *error) {
    const Image *data = &profiler->data;
    if (!data->size && !size_data(profiler, error))
        return false;
    PARAMETERS(RangeProfiler_CounterDataImage_Initialize, initialize,
               .pRangeProfilerObject = profiler->session, .counterDataSize = data->size,
               .pCounterData = data->bytes);
    return CALL(RangeProfilerCounterDataImageInitialize, &initialize);
}

static bool run_passes(Profiler *profiler, ProfilerPass pass, void *context, Error *error) {
    const Image *data = &profiler->data;
    PARAMETERS(RangeProfiler_SetConfig, config, .pRangeProfilerObject = profiler->session,
               .configSize = profiler->config.size, .pConfig = profiler->config.bytes,
               .counterDataImageSize = data->size, .pCounterDataImage = data->bytes,
               .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay,
               .maxRangesPerPass = profiler->max_ranges, .numNestingLevels = 1,
               .minNestingLevel = 1, .targetNestingLevel = 1);
    for (int passes = 0; passes < MAX_PASSES; passes++) {
        PARAMETERS(RangeProfiler_Start, start, .pRangeProfilerObject = profiler->session);
        PARAMETERS(RangeProfiler_Stop, stop, .pRangeProfilerObject = profiler->session);
        PARAMETERS(RangeProfiler_DecodeData, decode, .pRangeProfilerObject = profiler->session);
        profiler->ranges = 0;
        if (!CALL(RangeProfilerSetConfig, &config) || !CALL(RangeProfilerStart, &start) ||
            !pass(context, error) || !CALL(RangeProfilerStop, &stop) ||
            !CALL(RangeProfilerDecodeData, &decode))
            return false;
        if (decode.numOfRangeDropped)
            return FAIL(error, "CUPTI dropped %zu ranges; name fewer metrics",
                        decode.numOfRangeDropped);
        if (stop.isAllPassSubmitted)
            return true;
        config.passIndex = stop.passIndex;
        config.targetNestingLevel = (uint16_t)stop.targetNestingLevel;
    }
    return FAIL(error, "the metrics need over %d passes; name fewer", MAX_PASSES);
}

static bool evaluate(Profiler *profiler, double *values, Error *error) {
    const Image *data = &profiler->data;
    PARAMETERS(RangeProfiler_GetCounterDataInfo, info, .pCounterDataImage = data->bytes,
               .counterDataImageSize = data->size);
    if (!CALL(RangeProfilerGetCounterDataInfo, &info))
        return false;
    if (info.numTotalRanges != profiler->ranges)
        return FAIL(error, "CUPTI returned %zu ranges of %zu", info.numTotalRanges,
                    profiler->ranges);
    for (size_t range = 0; range < profiler->ranges; range++, values += profiler->name_count) {
        PARAMETERS(Profiler_Host_EvaluateToGpuValues, row, .pHostObject = profiler->host,
                   .pCounterDataImage = data->bytes, .counterDataImageSize = data->size,
                   .rangeIndex = range, .ppMetricNames = profiler->names,
                   .numMetrics = profiler->name_count);
        row.pMetricValues = values;
        if (!CALL(ProfilerHostEvaluateToGpuValues, &row))
            return false;
    }
    return true;
}

bool profiler_begin(Profiler *profiler, size_t max_ranges, Error *error) {
    PARAMETERS(RangeProfiler_Enable, enable, .ctx = profiler->context);
    if (!CALL(RangeProfilerEnable, &enable))
        return false;
    profiler->session = enable.pRangeProfilerObject;
    profiler->max_ranges = max_ranges;
    profiler->data.size = 0;
    return true;
}

bool profiler_end(Profiler *profiler, Error *error) {
    PARAMETERS(RangeProfiler_Disable, disable, .pRangeProfilerObject = profiler->session);
    return CALL(RangeProfilerDisable, &disable);
}

bool profiler_collect(Profiler *profiler, ProfilerPass pass, void *context, double *values,
                      Error *error) {
    return prepare_data(profiler, error) && run_passes(profiler, pass, context, error) &&
           evaluate(profiler, values, error);
}

bool profiler_push(Profiler *profiler, Error *error) {
    // Ranges of one name would be merged.
    char name[24];
    snprintf(name, sizeof name, "%zu", profiler->ranges++);
    PARAMETERS(RangeProfiler_PushRange, push, .pRangeProfilerObject = profiler->session,
               .pRangeName = name);
    return CALL(RangeProfilerPushRange, &push);
}

bool profiler_pop(Profiler *profiler, Error *error) {
    PARAMETERS(RangeProfiler_PopRange, pop, .pRangeProfilerObject = profiler->session);
    return CALL(RangeProfilerPopRange, &pop);
}
