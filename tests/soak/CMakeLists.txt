# build/soak [SECONDS] runs for ten minutes unless told otherwise. The tests give it a moment.
if(NOT BATON_EXAMPLES)
    return()
endif()
add_executable(soak soak.c)
set_target_properties(soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(soak PRIVATE example_common)
add_dependencies(soak baton baton-cc)

add_test(NAME soak COMMAND soak 3)
set_tests_properties(soak PROPERTIES ENVIRONMENT
    "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR};BATON_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache")
