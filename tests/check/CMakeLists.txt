baton_add_test(check)
target_link_libraries(test_check PRIVATE cl_ext_sched)
