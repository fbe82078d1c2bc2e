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

foreach(name builtins halves)
    add_executable(bench_${name} ${name}.c kernels/harness.c kernels/opencl.c kernels/spirv.c)
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(bench_${name} PRIVATE baton::OpenCL m)
endforeach()

add_executable(bench_transfers transfers.c)
set_target_properties(bench_transfers PROPERTIES OUTPUT_NAME transfers)
target_compile_definitions(bench_transfers PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(bench_transfers PRIVATE baton::OpenCL)

# What people would run instead of OpenCL. `./dev bench` builds these for the machine that it is on.
function(add_native_benchmark name library)
    list(TRANSFORM ARGN REPLACE ".+" "kernels/\\0.c" OUTPUT_VARIABLE workloads)
    add_executable(bench_${name} EXCLUDE_FROM_ALL native/${name}.c native/backend.c kernels/harness.c
                   ${workloads})
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(bench_${name} PRIVATE ${library} m)
endfunction()

set_source_files_properties(native/plain.c PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-ffp-contract=fast;-fno-math-errno;-fopenmp")
add_native_benchmark(plain -fopenmp black_scholes convolve histogram mandelbrot nbody sgemm spmv
                     transpose triad)
pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
if(OPENBLAS_FOUND)
    add_native_benchmark(openblas PkgConfig::OPENBLAS sgemm)
endif()
