# Targets for source folders, and the flags they are compiled with.

set(CMAKE_C_STANDARD 11)
# This compiles a third faster than -O3, and most host code only waits for files or the GPU.
set(CMAKE_C_FLAGS_RELEASE "-O1 -DNDEBUG")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
# Descriptor tables leave their optional fields out on purpose.
set(c_flags -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
    -Wno-missing-field-initializers -Wno-format-zero-length)
set(cuda_flags --threads=4 -Wno-deprecated-gpu-targets -Xcompiler=-Wall)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # Messages are cut to their buffers on purpose.
  list(APPEND c_flags -Wno-format-truncation)
endif()
if(SMEMBENCH_TESTS)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  if(SMEMBENCH_FUZZ)
    list(APPEND sanitizers -fsanitize=fuzzer-no-link)
  endif()
  list(APPEND c_flags -Werror -g -O1 ${sanitizers})
  # Where CUDAFLAGS would put it, so that a plain build can share this one's cached objects.
  string(APPEND CMAKE_CUDA_FLAGS " --Werror=all-warnings")
  add_link_options(${sanitizers})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

# With paths relative to the project, build folders and clones share what ccache holds.
find_program(SMEMBENCH_CCACHE ccache DOC "The compiler cache, or OFF for none")
foreach(language C CUDA)
  if(SMEMBENCH_CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${SMEMBENCH_CCACHE}")
  endif()
endforeach()

# Gives the target an include root that holds only `folder`, so that a wrong-way include fails.
function(expose_headers target scope folder)
  set(root "${PROJECT_BINARY_DIR}/include/${target}")
  get_filename_component(parent "${root}/${folder}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)
  target_include_directories(${target} ${scope} "${root}")
endfunction()

function(add_module name folder)
  cmake_parse_arguments(module OBJECT "" "USES;EXCEPT" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.c")
  list(TRANSFORM module_EXCEPT PREPEND "${PROJECT_SOURCE_DIR}/${folder}/")
  list(REMOVE_ITEM sources ${module_EXCEPT} "")
  if(module_OBJECT)
    add_library(${name} OBJECT ${sources})
  else()
    add_library(${name} STATIC ${sources})
  endif()
  expose_headers(${name} PUBLIC ${folder})
  target_link_libraries(${name} PUBLIC ${module_USES})
endfunction()

# For the modules that search, parse or work out reference results.
function(optimize_fully)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target} AND NOT SMEMBENCH_TESTS)
      target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
    endif()
  endforeach()
endfunction()

add_library(kernel_headers INTERFACE)
expose_headers(kernel_headers INTERFACE kernels)
