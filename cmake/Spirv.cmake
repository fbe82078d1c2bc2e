# Khronos's SPIR-V translator and SPIRV-Tools. Debian 12's are too old for LLVM 22, so these are
# conda-forge's builds.

set(BATON_SPIRV_PREFIX ${PROJECT_BINARY_DIR}/spirv CACHE PATH
    "Where the packages of cmake/fetch_spirv.py are unpacked; they are fetched if they are not")
set(SPIRV_TRANSLATOR ${BATON_SPIRV_PREFIX}/lib/libLLVMSPIRVLib.so.22.1)
set(SPIRV_TOOLS ${BATON_SPIRV_PREFIX}/lib/libSPIRV-Tools-shared.so)

if(NOT EXISTS ${SPIRV_TRANSLATOR} OR NOT EXISTS ${SPIRV_TOOLS})
    message(NOTICE "Fetching the SPIR-V translator and SPIRV-Tools into ${BATON_SPIRV_PREFIX}")
    find_program(PYTHON python3)
    baton_require(PYTHON "Python 3 with pip" python3-pip)
    set(downloader ${PROJECT_BINARY_DIR}/downloader)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env PIP_ROOT_USER_ACTION=ignore
        ${PYTHON} -m pip install --quiet --upgrade --target ${downloader} py-rattler==0.30.0
        COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${downloader}
        ${PYTHON} ${CMAKE_CURRENT_LIST_DIR}/fetch_spirv.py ${BATON_SPIRV_PREFIX}
        COMMAND_ERROR_IS_FATAL ANY)
    file(REMOVE_RECURSE ${downloader})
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
