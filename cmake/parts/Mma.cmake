# The tensor-core kernels. wgmma needs sm_90a, and CMake sets architectures by target, not by file.

if(NOT SMEMBENCH_WITH_CUDA)
  return()
endif()

target_sources(kernels PRIVATE kernels/mma/mma_sync.cu)
if(90 IN_LIST architectures)
  add_library(wgmma OBJECT kernels/mma/wgmma.cu)
  set_target_properties(wgmma PROPERTIES CUDA_ARCHITECTURES 90a-real)
  target_link_libraries(wgmma PRIVATE kernel_headers)
  target_link_libraries(device_code INTERFACE $<TARGET_OBJECTS:wgmma>)
else()
  target_sources(kernels PRIVATE kernels/mma/wgmma_absent.cu)
endif()
