# Parts of the CPU device that no OpenCL call can steer, compiled into the test itself.
baton_add_test(devices baton_util)
target_sources(test_devices PRIVATE ${PROJECT_SOURCE_DIR}/src/devices/cpu/cgroup.c)
