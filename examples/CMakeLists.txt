# Each example is built as build/examples/NAME. The recipes at the end are tested here, and the
# others by tests/python.

add_library(example_common STATIC common.c)
target_include_directories(example_common PUBLIC .)
target_compile_definitions(example_common PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(example_common PUBLIC cl_ext_sched m)

function(baton_add_example name)
    file(GLOB source ${name}.c ${name}.cpp)
    add_executable(${name} ${source})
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

# ---- Recipes ----

# baton_check_recipe(NAME PLATFORMS LINE...): see check_recipe.
function(baton_check_recipe name platforms)
    set(test example_${name}_on_${platforms})
    add_test(NAME ${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_recipe
        ${PROJECT_BINARY_DIR} ${platforms} ${name} ${ARGN})
    set_tests_properties(${test} PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
endfunction()

baton_check_recipe(epoll_loop pocl "interrupted after [0-9]+ steps")

baton_add_example(two_platforms example_common)
baton_check_recipe(two_platforms baton+pocl
    "Baton: [1-9][0-9]* tiles" "Portable Computing Language: [1-9][0-9]* tiles")

add_library(example_collatz STATIC collatz.c)
target_link_libraries(example_collatz PUBLIC example_common)

baton_add_example(coroutines example_collatz)
set_target_properties(coroutines PROPERTIES CXX_STANDARD 20)
baton_check_recipe(coroutines baton "quick: 111 steps" "endless: timed out" "unwanted: stopped")

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(GLib QUIET IMPORTED_TARGET glib-2.0)
    pkg_search_module(Qt QUIET IMPORTED_TARGET Qt6Core Qt5Core>=5.15)
endif()

if(GLib_FOUND)
    baton_add_example(glib_loop example_collatz PkgConfig::GLib)
    baton_check_recipe(glib_loop baton "quick: 111 steps" "endless: timed out")
else()
    message(STATUS "Skipping glib_loop. On Debian: apt-get install libglib2.0-dev")
endif()

if(Qt_FOUND)
    baton_add_example(qt_loop example_collatz PkgConfig::Qt)
    target_compile_options(qt_loop PRIVATE -fPIC) # Qt refuses -fPIE
    set_target_properties(qt_loop PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    baton_check_recipe(qt_loop baton "quick: 111 steps" "unwanted: stopped")
else()
    message(STATUS "Skipping qt_loop. On Debian: apt-get install qtbase5-dev")
endif()
