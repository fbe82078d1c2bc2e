# A second build of the runtime, whose platform has the CPU and two test devices.
set(directory ${PROJECT_BINARY_DIR}/test-device)
baton_add_driver(baton_test_device ${directory} device.c stream.c)
file(MAKE_DIRECTORY ${directory})
file(CREATE_LINK ../baton-cc ${directory}/baton-cc SYMBOLIC)
