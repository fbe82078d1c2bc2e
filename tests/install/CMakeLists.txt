# .ci/run tries the wheel, which needs the network, with the script `wheel`.
if(NOT BATON_SANITIZE)
    add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})
    find_program(BATON_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME install_doctor COMMAND ${BATON_PYTHON} -B -m pytest -q -p no:cacheprovider
        ${CMAKE_CURRENT_SOURCE_DIR}/test_doctor.py)
    set_tests_properties(install install_doctor PROPERTIES TIMEOUT 120 ENVIRONMENT_MODIFICATION
        "BATON_BUILD_DIR=set:${PROJECT_BINARY_DIR}")
endif()
