# CUPTI and hwloc. Without either, the program says so and does the rest.

find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h NO_DEFAULT_PATH
          HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
find_library(CUPTI_LIBRARY NAMES cupti libcupti.so.${CUDAToolkit_VERSION_MAJOR} NO_DEFAULT_PATH
             HINTS "${CUDAToolkit_LIBRARY_DIR}" "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64")
if(SMEMBENCH_WITH_CUPTI AND CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY)
  set(have_cupti TRUE)
  add_library(profiler OBJECT harness/gpu/profiler.c)
  # cupti_profiler_host.h is C but for an unused #include <string>, which an empty file satisfies.
  file(CONFIGURE OUTPUT include/shim/string CONTENT "")
  target_include_directories(profiler SYSTEM PRIVATE "${CUPTI_INCLUDE_DIR}"
                             "${PROJECT_BINARY_DIR}/include/shim")
  get_filename_component(cupti_folder "${CUPTI_LIBRARY}" DIRECTORY)
  target_compile_definitions(profiler PRIVATE CUPTI_FOLDER="${cupti_folder}"
                             CUPTI_LIBRARY="libcupti.so.${CUDAToolkit_VERSION_MAJOR}")
else()
  message(STATUS "No CUPTI range profiler: counter columns will be empty")
  add_library(profiler OBJECT harness/gpu/profiler_absent.c)
endif()
target_link_libraries(profiler PRIVATE backend)

find_path(HWLOC_INCLUDE_DIR hwloc.h)
find_library(HWLOC_LIBRARY hwloc)
if(SMEMBENCH_WITH_HWLOC AND HWLOC_INCLUDE_DIR AND HWLOC_LIBRARY)
  set(have_hwloc TRUE)
  target_compile_definitions(backend PRIVATE HAVE_HWLOC)
  target_include_directories(backend SYSTEM PRIVATE "${HWLOC_INCLUDE_DIR}")
  target_link_libraries(backend PUBLIC "${HWLOC_LIBRARY}")
else()
  message(STATUS "No hwloc: the worker will keep the CPUs it inherits")
endif()
