# An OpenMP kernel for gfx942, which builds without ROCm:
#
#   cmake -S . -B build -DCMAKE_C_COMPILER=clang-22 -DCMAKE_PREFIX_PATH=~/.local
#   cmake --build build
cmake_minimum_required(VERSION 3.21)
project(Swizzle LANGUAGES C)

set(GEPSINK_URL "" CACHE STRING "A git URL to build gepsink from, instead of an installed one")
if(GEPSINK_URL)
  include(FetchContent)
  FetchContent_Declare(GepSink GIT_REPOSITORY "${GEPSINK_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(GepSink)
else()
  find_package(GepSink REQUIRED)
endif()

add_library(swizzle SHARED swizzle.c)
target_link_libraries(swizzle PRIVATE GepSink::Plugin)

# The rest has nothing to do with gepsink, but for the flags that show its remarks.
set(offload -O2 -fopenmp=libomp -fopenmp-extensions --offload-arch=gfx942 -nogpulib)
target_compile_options(swizzle PRIVATE ${offload} -Rpass=gepsink)
target_link_options(swizzle PRIVATE ${offload} -nostdlib
                    "SHELL:-Xoffload-linker --plugin-opt=-pass-remarks=gepsink")
