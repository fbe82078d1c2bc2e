# The GPU device. By default these run on the stand-in; with BATON_TEST_GPU=real, on a GPU.
baton_add_test(gpu)
target_sources(test_gpu PRIVATE ../sched/rig.c ../sched/model.c)
target_link_libraries(test_gpu PRIVATE cl_ext_sched)
