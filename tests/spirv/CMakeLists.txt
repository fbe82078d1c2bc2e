baton_add_test(spirv)
target_sources(test_spirv PRIVATE ../program/helpers.c)
target_link_libraries(test_spirv PRIVATE baton::spirv_tools cl_ext_sched)
target_compile_definitions(test_spirv PRIVATE CLANG="${CLANG}")
