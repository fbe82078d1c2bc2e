# Where a CUDA toolkit is installed: our declarations against its header, which breaks the build if
# they differ; and its assembler on all that the other tests gave to the stand-in.
find_path(CUDA_INCLUDE_DIR cuda.h PATHS /usr/local/cuda/include)
if(CUDA_INCLUDE_DIR)
    add_library(cuda_api_check OBJECT declarations.c)
    target_include_directories(cuda_api_check SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    target_link_libraries(cuda_api_check PRIVATE baton_util)
endif()

find_program(PTXAS ptxas PATHS /usr/local/cuda/bin)
if(PTXAS AND NOT BATON_SANITIZE)
    add_test(NAME ptxas COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble ${PTXAS} ${saved_ptx})
    set_tests_properties(ptxas PROPERTIES FIXTURES_REQUIRED saved_ptx TIMEOUT 600)
endif()
