# build/random_kernels --help says how to run more than the few seeds that the tests try.
file(GLOB sources CONFIGURE_DEPENDS *.c grammar/*.c)
add_executable(random_kernels ${sources})
# The oracle's kernels are loaded into this program, and call its work-item functions.
set_target_properties(random_kernels PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ENABLE_EXPORTS ON)
target_include_directories(random_kernels PRIVATE ..)
target_compile_definitions(random_kernels PRIVATE BATON_BUILD_DIR="${PROJECT_BINARY_DIR}"
    C_COMPILER="${CLANG}" PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/prelude.h")
target_link_libraries(random_kernels PRIVATE baton_util baton::OpenCL ${CMAKE_DL_LIBS})
add_dependencies(random_kernels baton baton-cc)

add_test(NAME random COMMAND random_kernels)
set_tests_properties(random PROPERTIES TIMEOUT 600)

add_test(NAME random_faults COMMAND random_kernels --plant --seeds=0,6 --cpu=x86-64-v2)
