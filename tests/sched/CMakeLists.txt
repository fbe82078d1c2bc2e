# The contract of cl_ext_sched, and of queues and events, through the loader and the link library.
baton_add_test(sched)
target_link_libraries(test_sched PRIVATE cl_ext_sched)

# The header by itself, in the oldest dialects that it promises. A failure breaks the build.
add_library(header_check OBJECT header/as_c99.c header/as_cxx.cpp)
target_link_libraries(header_check PRIVATE cl_ext_sched)
target_compile_options(header_check PRIVATE -pedantic-errors)
set_target_properties(header_check PROPERTIES
    C_STANDARD 99 C_EXTENSIONS OFF CXX_STANDARD 11 CXX_EXTENSIONS OFF)
add_dependencies(test_sched header_check)
