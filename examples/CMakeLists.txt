# Each example is built as build/examples/NAME. tests/examples runs them all.

add_library(example_common STATIC common.c)
target_include_directories(example_common PUBLIC .)
target_compile_definitions(example_common PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(example_common PUBLIC cl_ext_sched m)

function(baton_add_example name)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE ${ARGN})
    add_dependencies(${name} baton baton-cc)
endfunction()

baton_add_example(first_steps cl_ext_sched)
baton_add_example(epoll_loop example_common)
baton_add_example(libev_server example_common baton::ev)
baton_add_example(tuner example_common)

add_library(example_fractal STATIC fractal.c)
target_link_libraries(example_fractal PUBLIC example_common)

find_package(PNG QUIET)
if(PNG_FOUND)
    baton_add_example(fractal_demo example_fractal PNG::PNG)
else()
    message(STATUS "Skipping fractal_demo. On Debian: apt-get install libpng-dev")
endif()

find_package(SDL2 QUIET)
if(SDL2_FOUND)
    baton_add_example(viewer example_fractal SDL2::SDL2)
else()
    message(STATUS "Skipping the viewer. On Debian: apt-get install libsdl2-dev")
endif()
