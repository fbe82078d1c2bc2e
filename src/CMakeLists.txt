# libbaton.so, layer by layer. The lower layers are libraries of their own so that they can be
# tested, and in util's case used by the compiler, without the layers above.

# By default, glibc allocates a loaded library's thread-local variables on each thread's first use
# of them, and aborts if it cannot. Ours are a few words, which fit the room that it has set aside.
add_compile_options(-ftls-model=initial-exec)

# GCC would clear a struct of a few hundred bytes with `rep stos`, which is slow to start. An enqueue
# clears several.
add_compile_options($<$<C_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)

# A linker script that keeps the functions of hot_functions.txt together.
add_compile_options(-ffunction-sections)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hot_functions.txt)
file(STRINGS hot_functions.txt hot REGEX "^[a-z]")
list(TRANSFORM hot REPLACE ".+" "*(.text.\\0 .text.\\0.*)")
list(JOIN hot "\n" hot)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/hot_functions.ld
    CONTENT "SECTIONS { .text.hot : {\n${hot}\n} } INSERT BEFORE .text;\n")

add_library(baton_headers INTERFACE)
target_include_directories(baton_headers INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(baton_headers INTERFACE
    CL_TARGET_OPENCL_VERSION=300 CL_ENABLE_BETA_EXTENSIONS BATON_VERSION="${PROJECT_VERSION}")
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
    target_compile_definitions(baton_headers INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

file(GLOB util_sources CONFIGURE_DEPENDS util/*.c abi/*.c)
add_library(baton_util STATIC ${util_sources})
target_link_libraries(baton_util PUBLIC baton_headers ${OLD_GLIBC} Threads::Threads m)

# baton_layer(NAME DIRECTORY LIBRARY...) makes baton_NAME of the C files there.
function(baton_layer name directory)
    file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.c)
    add_library(baton_${name} STATIC ${sources})
    target_link_libraries(baton_${name} PUBLIC ${ARGN})
endfunction()

baton_layer(os os baton_util)
baton_layer(graph scheduler/graph baton_os)
baton_layer(loop scheduler/loop baton_graph baton_ev)
baton_layer(pool scheduler/pool baton_loop)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS api/*.c core/*.c devices/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "devices/kinds\\.c$")
add_library(baton_runtime OBJECT ${runtime_sources})
target_link_libraries(baton_runtime PUBLIC baton_pool baton_hwloc ${CMAKE_DL_LIBS})

# baton_add_driver(NAME DIRECTORY SOURCE...) makes the runtime a library for the ICD loader. The
# sources define bt_device_kinds.
function(baton_add_driver name directory)
    add_library(${name} SHARED ${ARGN})
    target_link_libraries(${name} PRIVATE baton_runtime)
    # nodelete: our threads outlive any dlclose. defs: a missing entry point would bind to the loader's.
    target_link_options(${name} PRIVATE -Wl,-z,nodelete -Wl,-z,defs -Wl,-Bsymbolic -Wl,--as-needed
        -Wl,-T,${PROJECT_BINARY_DIR}/hot_functions.ld)
    set_target_properties(${name} PROPERTIES LINK_DEPENDS ${PROJECT_BINARY_DIR}/hot_functions.ld)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${directory})
    file(GENERATE OUTPUT ${directory}/baton.icd CONTENT "$<TARGET_FILE:${name}>\n")
endfunction()

baton_add_driver(baton ${PROJECT_BINARY_DIR} devices/kinds.c)
