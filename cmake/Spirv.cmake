# Khronos's SPIR-V translator and SPIRV-Tools. Debian 12's are too old for LLVM 22, so these are
# conda-forge's builds.

set(BATON_SPIRV_PREFIX ${PROJECT_BINARY_DIR}/spirv CACHE PATH
    "Where the SPIR-V packages of cmake/fetch.py are unpacked; they are fetched if they are not")
set(SPIRV_TRANSLATOR ${BATON_SPIRV_PREFIX}/lib/libLLVMSPIRVLib.so.22.1)
set(SPIRV_TOOLS ${BATON_SPIRV_PREFIX}/lib/libSPIRV-Tools-shared.so)

if(NOT EXISTS ${SPIRV_TRANSLATOR} OR NOT EXISTS ${SPIRV_TOOLS})
    message(NOTICE "Fetching the SPIR-V translator and SPIRV-Tools into ${BATON_SPIRV_PREFIX}")
    execute_process(COMMAND ${PYTHON} ${CMAKE_CURRENT_LIST_DIR}/fetch.py spirv ${BATON_SPIRV_PREFIX}
        COMMAND_ERROR_IS_FATAL ANY)
endif()

add_library(baton::spirv_tools SHARED IMPORTED)
set_target_properties(baton::spirv_tools PROPERTIES
    IMPORTED_LOCATION ${SPIRV_TOOLS} INTERFACE_INCLUDE_DIRECTORIES ${BATON_SPIRV_PREFIX}/include)

# The translator was linked to libLLVM.so.22.1. A program with these options takes that library's
# name, and exports what the translator needs from its own static LLVM. So the two share modules,
# and no second LLVM is installed or loaded.
execute_process(COMMAND ${CMAKE_NM} --dynamic --undefined-only ${SPIRV_TRANSLATOR}
    OUTPUT_VARIABLE undefined COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+@LLVM_22.1" symbols "${undefined}")
list(TRANSFORM symbols REPLACE "@.*" "")
list(JOIN symbols "\n" listed)
list(JOIN symbols ";\n" exported)
set(scripts ${PROJECT_BINARY_DIR}/llvm_exports)
file(CONFIGURE OUTPUT ${scripts}.ld
    CONTENT "EXTERN(${listed})\nVERSION { LLVM_22.1 { ${exported}; }; }\n")
file(CONFIGURE OUTPUT ${scripts}.list CONTENT "{ ${exported}; };\n")
set(STAND_FOR_LIBLLVM -Wl,-soname,libLLVM.so.22.1 ${scripts}.ld -Wl,--dynamic-list=${scripts}.list)

# An empty library of that name is installed beside the translator, and never loaded. Without it,
# dpkg-shlibdeps, auditwheel and their like would have a package depend on LLVM.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.c CONTENT "")
add_library(llvm_placeholder SHARED ${PROJECT_BINARY_DIR}/empty.c)
target_link_options(llvm_placeholder PRIVATE -nostdlib -Wl,-z,noexecstack)
set_target_properties(llvm_placeholder PROPERTIES OUTPUT_NAME LLVM SUFFIX .so.22.1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/install)
