// The Sanitizer API and the CUDA driver, loaded at run time.
#pragma once

#include "harness/base/error.h"

#include <sanitizer.h>

#define VENDOR_SANITIZER_FUNCTIONS(X)                                                              \
    X(sanitizerSubscribe)                                                                          \
    X(sanitizerEnableDomain)                                                                       \
    X(sanitizerGetResultString)                                                                    \
    X(sanitizerAddPatches)                                                                         \
    X(sanitizerPatchInstructions)                                                                  \
    X(sanitizerPatchModule)                                                                        \
    X(sanitizerUnpatchModule)                                                                      \
    X(sanitizerGetFunctionPcAndSize)                                                               \
    X(sanitizerSetLaunchCallbackData)                                                              \
    X(sanitizerAlloc)                                                                              \
    X(sanitizerAllocHost)                                                                          \
    X(sanitizerMemset)                                                                             \
    X(sanitizerMemcpyHostToDeviceAsync)                                                            \
    X(sanitizerStreamSynchronize)

#define VENDOR_DRIVER_FUNCTIONS(X)                                                                 \
    X(cuCtxGetDevice)                                                                              \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetName)                                                                             \
    X(cuEventCreate)                                                                               \
    X(cuEventQuery)                                                                                \
    X(cuEventRecord)                                                                               \
    X(cuStreamIsCapturing)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)

#define VENDOR_MEMBER(name) __typeof__(name) *(name);
typedef struct {
    VENDOR_SANITIZER_FUNCTIONS(VENDOR_MEMBER)
    VENDOR_DRIVER_FUNCTIONS(VENDOR_MEMBER)
} Vendor;

extern Vendor vendor;

bool vendor_load(const char *sanitizer_library, Error *error);

// Calls a function of the Sanitizer API, and notes a failure as a problem of the trace.
#define SANITIZER(function, ...) sanitizer_succeeded(vendor.function(__VA_ARGS__), #function)
bool sanitizer_succeeded(SanitizerResult result, const char *function);
