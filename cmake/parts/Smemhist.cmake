# The histogram kernels.

if(SMEMBENCH_WITH_CUDA)
  file(GLOB histogram_sources CONFIGURE_DEPENDS kernels/histogram/*.cu)
  target_sources(kernels PRIVATE ${histogram_sources})
endif()
