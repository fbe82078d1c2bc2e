cmake_minimum_required(VERSION 3.25)
project(Baton VERSION 0.1.0 LANGUAGES C CXX ASM)

option(BATON_TESTS "Build the tests" ON)
option(BATON_EXAMPLES "Build the examples and benchmarks" ON)
option(BATON_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra $<$<BOOL:${BATON_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)

include(cmake/Dependencies.cmake)

add_subdirectory(src)
add_subdirectory(src/compiler)
add_subdirectory(src/link)

if(BATON_TESTS)
    enable_testing()
endif()
if(BATON_EXAMPLES)
    add_subdirectory(examples)
    add_subdirectory(bench)
endif()
if(BATON_TESTS)
    add_subdirectory(tests)
endif()
