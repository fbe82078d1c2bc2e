# baton-cc. LLVM, Clang and lld are linked statically: it then starts five times sooner, and needs
# none of them on the user's machine.

add_subdirectory(builtins)

execute_process(
    COMMAND ${LLVM_CONFIG} --link-static --libfiles
            x86codegen x86asmparser passes linker lto dtlto option coverage frontenddriver
            frontendhlsl frontendopenmp windowsdriver plugins
    OUTPUT_VARIABLE llvm_libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries)

# Taken whole, or the weak definitions in absent_targets.cpp would stand in for them.
set(x86_libraries ${llvm_libraries})
list(FILTER x86_libraries INCLUDE REGEX "LLVMX86")
list(FILTER llvm_libraries EXCLUDE REGEX "LLVMX86|Polly")

set(clang_libraries CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit Analysis
    AnalysisLifetimeSafety ASTMatchers AST Support Lex Basic)
list(TRANSFORM clang_libraries REPLACE ".+" "${LLVM_LIBDIR}/libclang\\0.a")

find_library(ZLIB_LIBRARY z)
baton_require(ZLIB_LIBRARY "zlib" zlib1g-dev)
find_library(ZSTD_LIBRARY zstd)
baton_require(ZSTD_LIBRARY "libzstd" libzstd-dev)
find_file(OPENCL_BASE_HEADER opencl-c-base.h PATHS ${LLVM_LIBDIR}/clang/22/include NO_DEFAULT_PATH)
baton_require(OPENCL_BASE_HEADER "Clang 22's opencl-c-base.h" libclang-common-22-dev)

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS *.c *.cpp)
list(FILTER compiler_sources EXCLUDE REGEX "/builtins/tools/[^/]*$")

add_executable(baton-cc ${compiler_sources})
target_include_directories(baton-cc SYSTEM PRIVATE ${LLVM_INCLUDEDIR})
target_link_libraries(baton-cc PRIVATE baton_builtins baton_util
    "$<LINK_GROUP:RESCAN,${clang_libraries},${LLD_ELF},${LLVM_LIBDIR}/liblldCommon.a>"
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,${x86_libraries}>"
    ${llvm_libraries} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(frontend/base_header.c PROPERTIES
    COMPILE_DEFINITIONS OPENCL_BASE_HEADER="${OPENCL_BASE_HEADER}"
    OBJECT_DEPENDS ${OPENCL_BASE_HEADER})
# Debugging information for Clang's headers would double the time that the shims take to compile.
target_compile_options(baton-cc PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -O1 -g1>)
# At a fixed address, it starts without applying some hundred thousand relocations.
target_link_options(baton-cc PRIVATE -no-pie -static-libstdc++ -static-libgcc
    -B${LLVM_BINDIR} -fuse-ld=lld -Wl,--gc-sections -Wl,--as-needed -Wl,--build-id)
set_target_properties(baton-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
