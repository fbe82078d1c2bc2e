# Finds what Baton stands on, and names the Debian package of whatever is missing.

function(baton_require variable what package)
    if(NOT ${variable})
        message(FATAL_ERROR "Baton needs ${what}. On Debian: apt-get install ${package}")
    endif()
endfunction()

# Defines the imported target baton::NAME for a library and one of its headers.
function(baton_find_library name header package)
    find_library(${name}_LIBRARY ${name})
    find_path(${name}_INCLUDE_DIR ${header})
    baton_require(${name}_LIBRARY "lib${name}" ${package})
    baton_require(${name}_INCLUDE_DIR "<${header}>" ${package})
    add_library(baton::${name} UNKNOWN IMPORTED)
    set_target_properties(baton::${name} PROPERTIES
        IMPORTED_LOCATION ${${name}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

find_package(Threads REQUIRED)
baton_find_library(ev ev.h libev-dev)
baton_find_library(hwloc hwloc.h libhwloc-dev)
baton_find_library(OpenCL CL/cl_icd.h ocl-icd-opencl-dev)
if(BATON_TESTS)
    baton_find_library(criterion criterion/criterion.h libcriterion-dev)
endif()

find_path(XXHASH_INCLUDE_DIR xxhash.h)
baton_require(XXHASH_INCLUDE_DIR "<xxhash.h>" libxxhash-dev)

find_program(LLVM_CONFIG llvm-config-22)
baton_require(LLVM_CONFIG "LLVM 22" llvm-22-dev)
foreach(query bindir libdir includedir)
    string(TOUPPER ${query} name)
    execute_process(COMMAND ${LLVM_CONFIG} --${query}
        OUTPUT_VARIABLE LLVM_${name} OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()

find_program(CLANG clang PATHS ${LLVM_BINDIR} NO_DEFAULT_PATH)
baton_require(CLANG "Clang 22" clang-22)
find_library(CLANG_FRONTEND clangFrontend PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH)
baton_require(CLANG_FRONTEND "Clang 22's libraries" libclang-22-dev)
find_library(LLD_ELF lldELF PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH)
baton_require(LLD_ELF "lld 22's libraries" liblld-22-dev)
find_file(LIBCLC_BITCODE nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc)
baton_require(LIBCLC_BITCODE "libclc 22" libclc-22)
