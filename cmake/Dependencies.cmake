# Finds what Baton stands on. One message lists whatever is missing, with Debian's packages.

function(baton_require variable what package)
    if(NOT ${variable})
        set_property(GLOBAL APPEND_STRING PROPERTY missing_things "\n  ${what}")
        set_property(GLOBAL APPEND PROPERTY missing_packages ${package})
    endif()
endfunction()

function(baton_stop_if_any_is_missing)
    get_property(things GLOBAL PROPERTY missing_things)
    get_property(packages GLOBAL PROPERTY missing_packages)
    if(things)
        list(REMOVE_DUPLICATES packages)
        list(JOIN packages " " packages)
        message(FATAL_ERROR "Baton cannot be built without:${things}\nOn Debian 12:\n"
            "  apt-get install ${packages}\nFor other systems, see docs/installing.md.")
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

find_library(ZLIB_LIBRARY z)
baton_require(ZLIB_LIBRARY "zlib" zlib1g-dev)
find_library(ZSTD_LIBRARY zstd)
baton_require(ZSTD_LIBRARY "libzstd" libzstd-dev)
find_program(PYTHON python3)
baton_require(PYTHON "Python 3.10 or later, with pip" python3-pip)

# -DLLVM_DIR or CMAKE_PREFIX_PATH chooses an LLVM. Clang and lld are taken from the same prefix:
# their own package files would bring in the shared libLLVM.
find_package(LLVM 22.1 CONFIG QUIET PATHS /usr/lib/llvm-22 /usr/lib64/llvm22)
baton_require(LLVM_FOUND "LLVM 22" llvm-22-dev)
set(LLVM_BINDIR ${LLVM_TOOLS_BINARY_DIR})
set(LLVM_LIBDIR ${LLVM_LIBRARY_DIR})
set(LLVM_INCLUDEDIR ${LLVM_INCLUDE_DIRS})

find_library(LLVM_SHARED NAMES LLVM LLVM-22 PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH)
baton_require(LLVM_SHARED "LLVM 22's shared library" llvm-22-dev)
find_program(CLANG clang PATHS ${LLVM_BINDIR} NO_DEFAULT_PATH)
baton_require(CLANG "Clang 22" clang-22)
find_library(CLANG_FRONTEND clangFrontend PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH)
baton_require(CLANG_FRONTEND "Clang 22's static libraries" libclang-22-dev)
find_file(OPENCL_BASE_HEADER opencl-c-base.h PATHS ${LLVM_LIBDIR}/clang/22/include NO_DEFAULT_PATH)
baton_require(OPENCL_BASE_HEADER "Clang 22's opencl-c-base.h" libclang-common-22-dev)
find_program(LLD ld.lld PATHS ${LLVM_BINDIR} NO_DEFAULT_PATH)
baton_require(LLD "lld 22" lld-22)
find_library(LLD_ELF lldELF PATHS ${LLVM_LIBDIR} NO_DEFAULT_PATH)
baton_require(LLD_ELF "lld 22's static libraries" liblld-22-dev)
find_file(LIBCLC_BITCODE nvptx64--.bc PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc)
baton_require(LIBCLC_BITCODE "libclc 22's nvptx64--.bc" libclc-22)
if(BATON_TESTS)
    find_program(FILECHECK FileCheck PATHS ${LLVM_BINDIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm
        NO_DEFAULT_PATH)
    baton_require(FILECHECK "LLVM 22's FileCheck" llvm-22-tools)
endif()

baton_stop_if_any_is_missing()

# Sets VARIABLE to the static archives of some components of LLVM, and of those that they need. The
# targets themselves would bring every system library that any user of LLVM might want.
function(baton_llvm_archives variable)
    llvm_map_components_to_libnames(pending ${ARGN})
    set(archives "")
    while(pending)
        list(POP_FRONT pending target)
        if(target MATCHES "^LLVM." AND NOT DEFINED archive_of_${target})
            get_property(archive_of_${target} TARGET ${target} PROPERTY LOCATION)
            get_property(needed TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
            list(APPEND archives ${archive_of_${target}})
            list(APPEND pending ${needed})
        endif()
    endwhile()
    set(${variable} ${archives} PARENT_SCOPE)
endfunction()
