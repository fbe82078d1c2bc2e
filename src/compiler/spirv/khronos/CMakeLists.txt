add_library(baton-spirv MODULE translator.cpp validator.c)
target_include_directories(baton-spirv SYSTEM PRIVATE ${LLVM_INCLUDEDIR})
target_link_libraries(baton-spirv PRIVATE baton_util baton::spirv_tools ${SPIRV_TRANSLATOR})
# The old kind of path comes before LD_LIBRARY_PATH, where SYCL toolchains put their own versions.
target_link_options(baton-spirv PRIVATE -Wl,--disable-new-dtags)
add_dependencies(baton-spirv llvm_placeholder)
set_target_properties(baton-spirv PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN)
