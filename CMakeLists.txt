cmake_minimum_required(VERSION 3.20)

set(SMEMBENCH_ARCH "" CACHE STRING "Architectures to build for, such as 90 or 60;70 (default: all)")
option(SMEMBENCH_TESTS "Build the tests, under ASan and UBSan and with warnings as errors" OFF)
option(SMEMBENCH_FUZZ "With the tests and clang, also build the libFuzzer targets" OFF)
option(SMEMBENCH_WITH_CUPTI "Read hardware counters if the toolkit has the range profiler" ON)
option(SMEMBENCH_WITH_HWLOC "Bind the worker near its GPU if hwloc is found" ON)
option(SMEMBENCH_PORTABLE "Install NVIDIA's libraries too, so that the program needs only the driver" OFF)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build")

project(smembench VERSION 0.3.0 LANGUAGES C
        DESCRIPTION "Microbenchmarks for CUDA shared memory")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT DEFINED SMEMBENCH_WITH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
option(SMEMBENCH_WITH_CUDA "Build what measures; without it, every command that needs no GPU" ${CUDAToolkit_FOUND})
if(SMEMBENCH_WITH_CUDA)
  include(cmake/Cuda.cmake)
endif()
include(cmake/Modules.cmake)

# All that nvcc compiles for the program. It takes longest, and builds start in the order of targets.
add_library(device_code INTERFACE)
if(SMEMBENCH_WITH_CUDA)
  include(cmake/DeviceCode.cmake)
endif()

# A module can include only its own headers and those of the modules named after USES.
add_module(base harness/base USES m ${CMAKE_DL_LIBS})
add_module(model harness/model USES base)
add_module(expression harness/expression USES model)
add_module(sass harness/sass USES model)
add_module(results harness/results USES base)
add_module(sweep harness/sweep USES results EXCEPT worker_absent.c)
add_module(compare harness/compare USES results expression)
add_module(figure harness/figure USES results)
add_module(report harness/report USES compare figure)
add_module(cli harness/cli OBJECT USES sweep report expression)
include(cmake/Benchmarks.cmake)

# `backend` is what measures.
if(SMEMBENCH_WITH_CUDA)
  add_module(backend harness/gpu OBJECT USES sweep cuda_headers
             EXCEPT profiler.c profiler_absent.c)
  include(cmake/Optional.cmake)
  add_runners(backend)
  target_link_libraries(device_code INTERFACE $<TARGET_OBJECTS:profiler> CUDA::cudart_static ${cxx_runtime})
else()
  add_library(backend OBJECT harness/sweep/worker_absent.c)
  target_link_libraries(backend PUBLIC sweep)
endif()
include(cmake/BuildInfo.cmake)
optimize_fully(base model expression sass results specs runners)

add_executable(smembench bench/main.c)
target_link_libraries(smembench PRIVATE catalog cli backend device_code)
record_architectures(smembench)

if(SMEMBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(SMEMBENCH_WITH_CUDA)
  # For scripts/gpu-test.sh. It needs no test library, as GPU machines often cannot install one.
  add_executable(smembench-gpu-check EXCLUDE_FROM_ALL tests/gpu/check.c tests/gpu/mishap.c
                 tests/gpu/mishap_kernel.cu)
  expose_headers(smembench-gpu-check PRIVATE tests/gpu)
  target_link_libraries(smembench-gpu-check PRIVATE catalog cli backend device_code)
endif()

# Parts with targets and install rules of their own.
include(GNUInstallDirs)
file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part IN LISTS parts)
  include("${part}")
endforeach()

include(cmake/Install.cmake)
