# One context with the CPU and two test devices, which have memory of their own.
baton_add_test(migration)
target_link_libraries(test_migration PRIVATE cl_ext_sched ${CMAKE_DL_LIBS})
target_sources(test_migration PRIVATE ${PROJECT_SOURCE_DIR}/src/core/memory/residency.c)
