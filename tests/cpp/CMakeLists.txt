# <CL/cl_ext_sched.hpp>. One program holds a file in each dialect, as a user's may.
add_executable(test_cpp cpp17.cpp cpp20.cpp)
set_target_properties(test_cpp PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests CXX_EXTENSIONS OFF)
set_source_files_properties(cpp20.cpp PROPERTIES COMPILE_OPTIONS -std=c++20)
target_compile_options(test_cpp PRIVATE -pedantic -O0 -g1) # quick to compile
target_compile_definitions(test_cpp PRIVATE BATON_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_cpp PRIVATE cl_ext_sched baton::criterion)
add_dependencies(test_cpp baton)
add_test(NAME cpp COMMAND test_cpp)
set_tests_properties(cpp PROPERTIES TIMEOUT 600)

# The build has compiled them with GCC.
foreach(standard 17 20)
    add_test(NAME cpp${standard}_with_clang COMMAND ${CLANG} --driver-mode=g++ -std=c++${standard}
        -fsyntax-only -Wall -Wextra -Werror -pedantic -I${PROJECT_SOURCE_DIR}/include
        -DBATON_BUILD_DIR="" ${CMAKE_CURRENT_SOURCE_DIR}/cpp${standard}.cpp)
endforeach()
