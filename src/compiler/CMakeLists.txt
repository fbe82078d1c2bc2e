# baton-cc. LLVM, Clang and lld are linked statically: it then starts five times sooner, and needs
# none of them on the user's machine.

add_subdirectory(builtins)
add_subdirectory(spirv/khronos)

baton_llvm_archives(llvm_libraries x86codegen x86asmparser nvptxcodegen passes linker lto dtlto
    option coverage frontenddriver frontendhlsl frontendopenmp windowsdriver plugins)

# Taken whole, or the weak definitions in absent_targets.cpp would stand in for them.
set(target_libraries ${llvm_libraries})
list(FILTER target_libraries INCLUDE REGEX "LLVMX86|LLVMNVPTX")
list(FILTER llvm_libraries EXCLUDE REGEX "LLVMX86|LLVMNVPTX")

set(clang_libraries CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit Analysis
    AnalysisLifetimeSafety ASTMatchers AST Support Lex Basic)
list(TRANSFORM clang_libraries REPLACE ".+" "${LLVM_LIBDIR}/libclang\\0.a")

file(GLOB_RECURSE c_sources CONFIGURE_DEPENDS *.c)
list(FILTER c_sources EXCLUDE REGEX "/(builtins/tools|spirv/khronos)/[^/]*$")
set_source_files_properties(frontend/base_header.c PROPERTIES
    COMPILE_DEFINITIONS OPENCL_BASE_HEADER="${OPENCL_BASE_HEADER}"
    OBJECT_DEPENDS ${OPENCL_BASE_HEADER})
set(extensions_header ${CMAKE_CURRENT_SOURCE_DIR}/frontend/extensions.cl)
set_property(SOURCE frontend/base_header.c APPEND PROPERTY
    COMPILE_DEFINITIONS EXTENSIONS_HEADER="${extensions_header}")
set_property(SOURCE frontend/base_header.c APPEND PROPERTY OBJECT_DEPENDS ${extensions_header})

# The C++ that reaches what the C APIs lack. Debugging information for Clang's headers would double
# the time that it takes to compile.
file(GLOB_RECURSE cxx_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER cxx_sources EXCLUDE REGEX "/spirv/khronos/[^/]*$")
add_library(baton_shims OBJECT ${cxx_sources})
target_include_directories(baton_shims SYSTEM PUBLIC ${LLVM_INCLUDEDIR})
target_compile_options(baton_shims PRIVATE -fno-exceptions -O1 -g1)
target_link_libraries(baton_shims PUBLIC baton_util)

function(baton_add_compiler name)
    add_executable(${name} ${ARGN} ${c_sources} ../compat/arc4random.c)
    target_link_libraries(${name} PRIVATE baton_shims baton_builtins baton_util
        "$<LINK_GROUP:RESCAN,${clang_libraries},${LLD_ELF},${LLVM_LIBDIR}/liblldCommon.a>"
        "$<LINK_LIBRARY:WHOLE_ARCHIVE,${target_libraries}>"
        ${llvm_libraries} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
    # At a fixed address, it starts without applying some hundred thousand relocations.
    target_link_options(${name} PRIVATE -no-pie -static-libstdc++ -static-libgcc
        -B${LLVM_BINDIR} -fuse-ld=lld -Wl,--gc-sections -Wl,--as-needed -Wl,--build-id
        ${STAND_FOR_LIBLLVM} -Wl,--disable-new-dtags)
    add_dependencies(${name} baton-spirv)
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINKER_LANGUAGE CXX
        INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
endfunction()

baton_add_compiler(baton-cc)

# A debug build under the sanitizers, for `dev sanitize`. The C++ is left as it is: it holds inline
# copies of LLVM's allocators, which must agree with those in LLVM's libraries.
baton_add_compiler(baton-cc-sanitized EXCLUDE_FROM_ALL)
target_compile_options(baton-cc-sanitized PRIVATE
    -fsanitize=address,undefined -fno-sanitize-recover=all -Og -g1 -UNDEBUG)
target_link_options(baton-cc-sanitized PRIVATE -fsanitize=address,undefined)
set_target_properties(baton-cc-sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
