# The Python package and the examples, under the system's interpreter, which has Debian's PyOpenCL.
find_program(BATON_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(name package scope extension debugger examples pyopencl trace valgrind)
    add_test(NAME python_${name}
        COMMAND ${BATON_PYTHON} -B -m pytest -q -p no:cacheprovider
                ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(python_${name} PROPERTIES TIMEOUT 300 ENVIRONMENT_MODIFICATION
        "BATON_BUILD_DIR=set:${PROJECT_BINARY_DIR}")
endforeach()
