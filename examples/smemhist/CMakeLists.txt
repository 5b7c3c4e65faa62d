# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/count
cmake_minimum_required(VERSION 3.20)
project(count LANGUAGES C)

find_package(smemhist REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_executable(count count.c)
target_link_libraries(count PRIVATE smemhist::smemhist CUDA::cudart_static)
