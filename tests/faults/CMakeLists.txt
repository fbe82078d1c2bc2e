# These tests replace malloc() and pthread_create(), as the sanitizers do too.
if(NOT BATON_SANITIZE)
    baton_add_test(faults)
    target_link_libraries(test_faults PRIVATE cl_ext_sched ${CMAKE_DL_LIBS})
endif()
