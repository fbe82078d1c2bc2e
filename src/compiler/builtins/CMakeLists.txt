# The built-in library: our OpenCL C and part of libclc, packed into the archive that library.c reads.

add_library(baton_bitcode OBJECT tools/bitcode.c)
target_include_directories(baton_bitcode SYSTEM PUBLIC ${LLVM_INCLUDEDIR})
target_link_libraries(baton_bitcode PUBLIC baton_util ${LLVM_SHARED})
foreach(tool import_libclc pack_builtins)
    add_executable(${tool} tools/${tool}.c)
    target_link_libraries(${tool} PRIVATE baton_bitcode)
endforeach()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(out ${CMAKE_CURRENT_BINARY_DIR})

add_custom_command(OUTPUT ${out}/libclc.bc
    COMMAND import_libclc ${out}/libclc.bc ${LIBCLC_BITCODE} ${here}/libclc.txt
    DEPENDS import_libclc ${LIBCLC_BITCODE} libclc.txt
    COMMENT "Importing libclc" VERBATIM)
set(modules ${out}/libclc.bc)

# The declarations come from opencl-c.h, because defining one overload would hide the others that
# -fdeclare-opencl-builtins provides. Tables and vector tricks would hinder the vectoriser.
set(flags -cc1 -triple spir64 -x cl -cl-std=CL3.0 -cl-ext=+all -finclude-default-header
    -internal-isystem ${LLVM_LIBDIR}/clang/22/include -I ${PROJECT_SOURCE_DIR}/src -I ${here}
    -O2 -ffp-contract=off -relaxed-aliasing -fno-jump-tables -mllvm -disable-vector-combine
    -discard-value-names -Wall -Wextra -Wno-unused-function -Wno-unused-parameter -emit-llvm-bc)
if(BATON_WERROR)
    list(APPEND flags -Werror)
endif()

# A file in math/ or vector/ is a template, which instantiate.h includes once for each type.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${here} *.cl math/*.cl vector/*.cl)
foreach(source ${sources})
    string(REPLACE / _ name ${source})
    set(module ${out}/${name}.bc)
    if(source MATCHES "^math/")
        set(input "-DREAL_TEMPLATE=\"${source}\"" ${here}/instantiate.h)
    elseif(source MATCHES "^vector/")
        set(input "-DTEMPLATE=\"${source}\"" ${here}/instantiate.h)
    else()
        set(input ${here}/${source})
    endif()
    add_custom_command(OUTPUT ${module}
        COMMAND ${CLANG} ${flags} ${input} -o ${module} -dependency-file ${module}.d -MT ${module}
        DEPENDS ${source} DEPFILE ${module}.d
        COMMENT "Compiling built-ins in ${source}" VERBATIM)
    list(APPEND modules ${module})
endforeach()

set(archive ${out}/builtins.archive)
add_custom_command(OUTPUT ${archive}
    COMMAND pack_builtins ${archive} ${modules}
    DEPENDS pack_builtins ${modules}
    COMMENT "Packing the built-in library" VERBATIM)

add_library(baton_builtins STATIC embed.S)
set_source_files_properties(embed.S PROPERTIES
    OBJECT_DEPENDS ${archive} COMPILE_DEFINITIONS "ARCHIVE=\"${archive}\"")
