// What the programs that the tests trace have in common.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const cudaError_t status = (call);                                                         \
        if (status != cudaSuccess) {                                                               \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(status));                \
            exit(9);                                                                               \
        }                                                                                          \
    } while (0)

static inline void finish() {
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

// Whole numbers from 0 to 255, which every type here holds exactly.
template <typename T> T *random_array(size_t count) {
    T *host = (T *)malloc(count * sizeof(T));
    uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        host[i] = T(state >> 24);
    }
    T *device = NULL;
    CHECK(cudaMalloc(&device, count * sizeof(T)));
    CHECK(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
    free(host);
    return device;
}

static __device__ inline uint32_t shared_address(const void *pointer) {
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

// The median time of `launch`, in microseconds.
template <typename Launch> float median_microseconds(Launch launch) {
    enum { SAMPLES = 21 };
    float times[SAMPLES];
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    for (int i = 0; i < SAMPLES; i++) {
        launch();
        CHECK(cudaEventRecord(start));
        launch();
        CHECK(cudaEventRecord(stop));
        finish();
        float milliseconds = 0;
        CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
        int place = i;
        for (; place && times[place - 1] > milliseconds; place--)
            times[place] = times[place - 1];
        times[place] = milliseconds;
    }
    return 1000 * times[SAMPLES / 2];
}
