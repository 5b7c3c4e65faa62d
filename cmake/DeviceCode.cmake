# The targets that nvcc compiles, arranged so that two cores finish them soon and together.

function(add_device_code name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cu")
  add_library(${name} OBJECT ${sources})
  expose_headers(${name} PRIVATE ${folder})
  target_link_libraries(device_code INTERFACE $<TARGET_OBJECTS:${name}>)
endfunction()

# Compiles some of a target's .cu files as one, since nvcc spends a second on CUDA's own headers for
# each. They must not repeat a name, and their extern __shared__ arrays must have one alignment: the
# largest applies to every kernel in a file. A file that is in no group is compiled alone.
function(compile_together target name folder)
  list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.cu" OUTPUT_VARIABLE members)
  list(TRANSFORM members REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
  string(CONCAT lines ${lines})
  set(group "${PROJECT_BINARY_DIR}/generated/${name}.cu")
  file(CONFIGURE OUTPUT "${group}" CONTENT "${lines}")
  set_source_files_properties(${members} PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(${target} PRIVATE "${group}")
endfunction()

# Moves the sources that match to the front, so that no core waits for a slow one at the end.
function(compile_first target pattern)
  get_target_property(sources ${target} SOURCES)
  set(slow ${sources})
  list(FILTER slow INCLUDE REGEX "${pattern}")
  list(REMOVE_ITEM sources ${slow} "")
  set_property(TARGET ${target} PROPERTY SOURCES ${slow} ${sources})
endfunction()

add_device_code(kernels kernels)
file(GLOB histogram_rivals CONFIGURE_DEPENDS kernels/histogram/rivals/*.cu)
target_sources(kernels PRIVATE ${histogram_rivals})
compile_together(kernels with_cub kernels histogram/rivals/cub reduce)
compile_together(kernels without_extern kernels align atomics dot fill histogram/rivals/global
                 histogram/rivals/read mma/mma_sync sm_clock staging storage transpose)
compile_together(kernels extern4 kernels align_dynamic4 occupancy)
compile_together(kernels extern16 kernels align_dynamic16 alloc copy histogram/rivals/cluster
                 histogram/rivals/plain_copies init neighbour pitfalls scatter)
compile_together(kernels extern128 kernels access access_latency align_dynamic128 interference saturation)
compile_first(kernels "/(with_cub|without_extern)\\.cu$")

add_device_code(smemhist_kernels kernels/histogram)
target_link_libraries(smemhist_kernels PRIVATE kernel_headers)
compile_together(smemhist_kernels smemhist kernels/histogram
                 cached clear copies packed partition partition_sort partition_store sample sliced widen)
file(GLOB weighted_kernels CONFIGURE_DEPENDS kernels/histogram/weighted/*.cu)
target_sources(smemhist_kernels PRIVATE ${weighted_kernels})
compile_together(smemhist_kernels weighted kernels/histogram/weighted finish sum)
compile_together(smemhist_kernels weighted_partition kernels/histogram/weighted buckets prepare sort)

# wgmma needs sm_90a, and CMake sets architectures by target, not by file.
if(90 IN_LIST architectures)
  add_library(wgmma OBJECT kernels/mma/wgmma.cu)
  set_target_properties(wgmma PROPERTIES CUDA_ARCHITECTURES 90a-real)
  target_link_libraries(wgmma PRIVATE kernel_headers)
  target_link_libraries(device_code INTERFACE $<TARGET_OBJECTS:wgmma>)
else()
  target_sources(kernels PRIVATE kernels/mma/wgmma_absent.cu)
endif()

add_device_code(gate harness/gpu)
