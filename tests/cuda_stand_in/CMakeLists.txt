# A libcuda.so.1 that needs no GPU: driver/ has the calls, ptx/ reads kernels, machine/ runs them.
file(GLOB sources CONFIGURE_DEPENDS *.c driver/*.c ptx/*.c machine/*.c)
add_library(cuda_stand_in SHARED ${sources})
target_include_directories(cuda_stand_in PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cuda_stand_in PRIVATE Threads::Threads m)
target_compile_options(cuda_stand_in PRIVATE -O2 -frounding-math -ffp-contract=off)
target_link_options(cuda_stand_in PRIVATE LINKER:-z,nodelete) # its threads never end
set_target_properties(cuda_stand_in PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cuda-stand-in)

# These touch only their own thread's machine, and would run many times slower.
set_source_files_properties(machine/execute.c machine/integers.c machine/reals.c machine/schedule.c
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
