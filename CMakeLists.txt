cmake_minimum_required(VERSION 3.20)

set(SMEMBENCH_ARCH "" CACHE STRING "Build only these architectures, such as 90 or 60;70 (default: all)")
option(SMEMBENCH_TESTS "Build the tests, under ASan and UBSan and with warnings as errors" OFF)
option(SMEMBENCH_FUZZ "With the tests and clang, also build the libFuzzer targets" OFF)
option(SMEMBENCH_WITH_CUPTI "Read hardware counters if the toolkit has the range profiler" ON)
option(SMEMBENCH_WITH_HWLOC "Bind the worker near its GPU if hwloc is found" ON)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build")

project(smembench VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Microbenchmarks for CUDA shared memory")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(cmake/Cuda.cmake)
include(cmake/Modules.cmake)

# A module can include only its own headers and those of the modules named after USES.
add_module(base harness/base USES m)
add_module(core harness/core USES base)
add_module(model harness/model USES base cuda_headers)
add_module(store harness/store USES core)
add_module(measure harness/measure USES core cuda_headers ${CMAKE_DL_LIBS}
           EXCEPT profiler.c profiler_absent.c)
add_module(sweep harness/sweep USES measure store)
add_module(report harness/report USES store)
add_module(cli harness/cli USES sweep report model)
add_module(bench bench USES measure store model kernel_headers EXCEPT main.c)
add_device_code(kernels kernels)
add_device_code(gate harness/measure)
include(cmake/Optional.cmake)
include(cmake/BuildInfo.cmake)

add_executable(smembench bench/main.c)
target_link_libraries(smembench PRIVATE bench cli profiler kernels gate CUDA::cudart_static)

include(cmake/Install.cmake)

if(SMEMBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# For scripts/gpu-test.sh. It needs no test library, as GPU machines often cannot install one.
add_executable(smembench-gpu-check EXCLUDE_FROM_ALL tests/gpu/check.c tests/gpu/mishap.c
               tests/gpu/mishap_kernel.cu)
expose_headers(smembench-gpu-check PRIVATE tests/gpu)
target_link_libraries(smembench-gpu-check PRIVATE bench cli profiler kernels gate
                      CUDA::cudart_static)
