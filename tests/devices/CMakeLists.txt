# Parts of the CPU device that no OpenCL call can steer, compiled into the test itself.
baton_add_test(devices baton_pool baton_hwloc ${CMAKE_DL_LIBS})
set(parts cgroup.c hwloc_host.c topology.c)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/src/devices/cpu/)
target_sources(test_devices PRIVATE ${parts})
target_link_options(test_devices PRIVATE -Wl,--wrap=sched_getaffinity,--wrap=sched_setaffinity)
