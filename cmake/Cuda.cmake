# The toolkit, and the architectures to build for.

find_package(CUDAToolkit 12 REQUIRED)
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()

# CMake's own "native" needs a GPU, and its "all-major" leaves out sm_86 and sm_89.
execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE listing
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" known "${listing}")
list(REMOVE_DUPLICATES known)
list(SORT known COMPARE NATURAL)
if(SMEMBENCH_ARCH AND NOT SMEMBENCH_ARCH STREQUAL all)
  string(REGEX MATCHALL "[0-9]+" architectures "${SMEMBENCH_ARCH}")
  foreach(arch IN LISTS architectures ITEMS)
    if(NOT arch IN_LIST known)
      set(architectures "")
    endif()
  endforeach()
  if(NOT architectures)
    message(FATAL_ERROR "SMEMBENCH_ARCH is '${SMEMBENCH_ARCH}'; this nvcc knows ${known}")
  endif()
  list(REMOVE_DUPLICATES architectures)
  list(SORT architectures COMPARE NATURAL)
  set(architecture_choice "${architectures}")
else()
  # Code for sm_X0 also runs on the later sm_XY, except on Jetson: Orin needs sm_87.
  set(architectures ${known})
  list(FILTER architectures INCLUDE REGEX "^([0-9]+0|75|86|87|89)$")
  set(architecture_choice all)
endif()

set(CMAKE_CUDA_ARCHITECTURES ${architectures})
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND -real)
if(architecture_choice STREQUAL all)
  # PTX, for GPUs newer than the toolkit.
  list(GET architectures -1 newest)
  list(APPEND CMAKE_CUDA_ARCHITECTURES ${newest}-virtual)
endif()

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)
# This level is for host code, which only launches; nvcc optimises device code fully regardless.
set(CMAKE_CUDA_FLAGS_RELEASE "-O1 -DNDEBUG")

set(cxx_runtime stdc++)
if(SMEMBENCH_PORTABLE)
  set(cxx_runtime -l:libstdc++.a)
  add_link_options(-static-libgcc)
endif()

add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
