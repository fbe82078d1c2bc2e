# Each benchmark is built as build/bench/NAME, and prints `name<TAB>value<TAB>unit` lines.

add_library(bench_rows STATIC rows.c)
target_link_libraries(bench_rows PUBLIC example_common)

foreach(name scheduling extension growth replays)
    add_executable(bench_${name} ${name}.c)
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(bench_${name} PRIVATE bench_rows)
endforeach()

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.c)
add_executable(bench_kernels ${kernel_sources})
set_target_properties(bench_kernels PROPERTIES OUTPUT_NAME kernels)
target_link_libraries(bench_kernels PRIVATE baton::OpenCL m)

add_executable(bench_halves halves.c kernels/harness.c)
set_target_properties(bench_halves PROPERTIES OUTPUT_NAME halves)
target_link_libraries(bench_halves PRIVATE baton::OpenCL m)

add_executable(bench_transfers transfers.c)
set_target_properties(bench_transfers PROPERTIES OUTPUT_NAME transfers)
target_compile_definitions(bench_transfers PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(bench_transfers PRIVATE baton::OpenCL)
