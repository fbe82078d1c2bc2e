# Libraries that others wrote on OpenCL. `dev test` installs them; without them, this is left out.
find_library(CLBLAST_LIBRARY clblast)
find_library(CLFFT_LIBRARY clFFT)
find_path(OPENCL_HPP_DIR CL/opencl.hpp)
if(NOT (CLBLAST_LIBRARY AND CLFFT_LIBRARY AND OPENCL_HPP_DIR))
    message(STATUS "Leaving out tests/clients, which needs CLBlast, clFFT and the C++ bindings")
    return()
endif()

baton_add_test(clients)
target_sources(test_clients PRIVATE bindings.cpp)
target_link_libraries(test_clients PRIVATE ${CLBLAST_LIBRARY} ${CLFFT_LIBRARY})
set_source_files_properties(bindings.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0")
