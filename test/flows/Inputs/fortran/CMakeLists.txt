cmake_minimum_required(VERSION 3.24)
project(Weather LANGUAGES C Fortran)
find_package(GepSink REQUIRED)
configure_file(../../../../examples/weather.f90 made.f90 COPYONLY)
add_library(weather SHARED made.f90)
target_link_libraries(weather PRIVATE GepSink::Plugin)

set(offload -O2 -fopenmp --offload-arch=gfx942 -nogpulib)
target_compile_options(weather PRIVATE ${offload} -fdo-concurrent-to-openmp=device)
target_link_options(weather PRIVATE ${offload} -nostdlib "SHELL:-Xoffload-linker ../runtime.o"
                    "SHELL:-Xoffload-linker --plugin-opt=-pass-remarks=gepsink")
