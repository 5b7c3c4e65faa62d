#include "harness/model/capacity.h"

#include "harness/base/text.h"

#include <ctype.h>
#include <cuda_occupancy.h>
#include <stdlib.h>
#include <strings.h>

// From the technical specifications in NVIDIA's CUDA programming guide.
const Capacity capacities[] = {
    {60, 2048, 64, 48},          {61, 2048, 96, 48, true},   {70, 2048, 96, 96, true},
    {75, 1024, 64, 64, true},    {80, 2048, 164, 163, true}, {86, 1536, 100, 99, true},
    {87, 1536, 164, 163},        {89, 1536, 100, 99, true},  {90, 2048, 228, 227, true},
    {100, 2048, 228, 227, true}, {103, 2048, 228, 227},      {110, 1536, 228, 227},
    {120, 1536, 100, 99, true},  {121, 1536, 100, 99},       {0},
};

bool find_capacity(const char *name, const Capacity **capacity, Error *error) {
    const char *digits = name + (strncasecmp(name, "sm_", 3) == 0 ? 3 : 0);
    char *end = NULL;
    long arch = strtol(digits, &end, 10);
    if (end[0] == '.' && isdigit((unsigned char)end[1]) && labs(arch) < 100) {
        arch = 10 * arch + (end[1] - '0');
        end += 2;
    }
    // sm_90a and sm_100f have the memory of sm_90 and sm_100.
    end += *end == 'a' || *end == 'f';
    Text known = {0};
    for (*capacity = capacities; (*capacity)->arch && (*end || (*capacity)->arch != arch);
         ++*capacity)
        text_add(&known, "%ssm_%d", known.length ? ", " : "", (*capacity)->arch);
    if (!(*capacity)->arch)
        error_set(error, "unknown architecture '%.40s'; choose from %s", name, text_string(&known));
    text_free(&known);
    return (*capacity)->arch != 0;
}

bool blocks_per_sm(const Capacity *capacity, int threads, int64_t static_bytes,
                   int64_t dynamic_bytes, int *blocks, Error *error) {
    enum { REGISTERS = 65536, MAX_THREADS = 1024 };
    const size_t block_bytes = (size_t)capacity->block_kib << 10;
    *blocks = 0;
    if ((size_t)(static_bytes + dynamic_bytes) > block_bytes)
        return true;
    const cudaOccDeviceProp device = {
        .computeMajor = capacity->arch / 10,
        .computeMinor = capacity->arch % 10,
        .maxThreadsPerBlock = MAX_THREADS,
        .maxThreadsPerMultiprocessor = capacity->threads_per_sm,
        .regsPerBlock = REGISTERS,
        .regsPerMultiprocessor = REGISTERS,
        .warpSize = 32,
        .sharedMemPerBlock = DEFAULT_SHARED_BYTES,
        .sharedMemPerMultiprocessor = (size_t)capacity->sm_kib << 10,
        .numSms = 1,
        .sharedMemPerBlockOptin = block_bytes,
        .reservedSharedMemPerBlock = capacity->arch >= 80 ? 1024 : 0,
    };
    const cudaOccFuncAttributes kernel = {
        .maxThreadsPerBlock = MAX_THREADS,
        .numRegs = 32,
        .sharedSizeBytes = (size_t)static_bytes,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = (size_t)dynamic_bytes,
        .numBlockBarriers = 1,
    };
    const cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads,
                                                (size_t)dynamic_bytes) != CUDA_OCC_SUCCESS)
        return FAIL(error, "this toolkit's cuda_occupancy.h does not know sm_%d", capacity->arch);
    *blocks = result.activeBlocksPerMultiprocessor;
    return true;
}
