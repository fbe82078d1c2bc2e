# -lcl_ext_sched. It is static so that a program gains no dependency at run time, and so runs on
# machines without Baton.

add_library(cl_ext_sched STATIC
    cancel.c forward.c groups.c service.c sets.c sources.c wait.c watch.c)
target_compile_definitions(cl_ext_sched PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(cl_ext_sched PRIVATE ..)
target_include_directories(cl_ext_sched PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(cl_ext_sched PUBLIC baton::OpenCL Threads::Threads)
set_target_properties(cl_ext_sched PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
