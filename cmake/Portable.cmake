# The target `portable`: the binaries of the wheel and the archive, for any system with glibc 2.28.
# They are the objects of the plain ones, linked again with that glibc, which is fetched, and with
# src/compat for what it lacks. A call of anything newer fails that link.
#
# Sets PORTABLE_TARGETS and PORTABLE_FILES, and writes the wheel's platform tag to platform.txt.

set(portable_dir ${PROJECT_BINARY_DIR}/portable)
add_custom_target(portable)
add_dependencies(portable cl_ext_sched llvm_placeholder)

# src/compat covers what the headers of glibc 2.36 and GCC 12 put into objects, and no more.
include(CheckCSourceCompiles)
check_c_source_compiles("#include <features.h>
    _Static_assert(!__GLIBC_PREREQ(2, 37) && __GNUC__ <= 12, \"\");
    int main(void) {}" BATON_COMPAT_SUFFICES)
find_library(ZLIB_ARCHIVE libz.a)
find_library(ZSTD_ARCHIVE libzstd.a)
get_target_property(shared_hwloc baton_hwloc ALIASED_TARGET)
get_target_property(shared_ev baton_ev ALIASED_TARGET)

if(NOT BATON_COMPAT_SUFFICES OR NOT ZLIB_ARCHIVE OR NOT ZSTD_ARCHIVE OR shared_hwloc OR shared_ev)
    message(STATUS "A wheel or an archive of this build is only for systems like this one")
    set(PORTABLE_TARGETS baton baton-cc baton-spirv)
    set(PORTABLE_FILES ${SPIRV_TRANSLATOR} ${SPIRV_TOOLS})
    add_dependencies(portable ${PORTABLE_TARGETS})
    file(WRITE ${portable_dir}/platform.txt linux_x86_64)
    return()
endif()
file(WRITE ${portable_dir}/platform.txt manylinux_2_28_x86_64)

set(sysroot ${portable_dir}/glibc/x86_64-conda-linux-gnu/sysroot)
add_custom_command(OUTPUT ${portable_dir}/glibc/fetched
    COMMAND ${PYTHON} ${CMAKE_CURRENT_LIST_DIR}/fetch.py glibc ${portable_dir}/glibc
    COMMAND ${CMAKE_COMMAND} -E touch ${portable_dir}/glibc/fetched
    COMMENT "Fetching glibc 2.28" VERBATIM)
add_custom_target(old_glibc DEPENDS ${portable_dir}/glibc/fetched)

add_library(baton_compat STATIC EXCLUDE_FROM_ALL
    src/compat/glibc.c src/compat/llvm.c src/compat/stat.c)
target_include_directories(baton_compat PRIVATE src)
target_compile_options(baton_compat PRIVATE -ftls-model=initial-exec)

# Links the objects of a target again, as the new target NAME-portable.
function(baton_link_portably name)
    set(copy ${name}-portable)
    if(name STREQUAL baton-cc)
        add_executable(${copy} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${name}>)
    else()
        add_library(${copy} MODULE EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${name}>)
    endif()

    get_target_property(libraries ${name} LINK_LIBRARIES)
    string(REPLACE ${ZLIB_LIBRARY} ${ZLIB_ARCHIVE} libraries "${libraries}")
    string(REPLACE ${ZSTD_LIBRARY} ${ZSTD_ARCHIVE} libraries "${libraries}")
    target_link_libraries(${copy} PRIVATE ${libraries} "$<LINK_LIBRARY:WHOLE_ARCHIVE,baton_compat>"
        pthread dl)

    # The static libgcc needs glibc 2.35. So does this system's shared one, but not an older one's.
    get_target_property(options ${name} LINK_OPTIONS)
    list(REMOVE_ITEM options -static-libgcc)
    target_link_options(${copy} PRIVATE ${options} -Wl,--allow-shlib-undefined -Wl,--as-needed
        --sysroot=${sysroot} -B${sysroot}/usr/lib64 -L${sysroot}/usr/lib64)

    set_target_properties(${copy} PROPERTIES OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY ${portable_dir} LIBRARY_OUTPUT_DIRECTORY ${portable_dir})
    add_dependencies(${copy} old_glibc)
    add_dependencies(portable ${copy})
    set(PORTABLE_TARGETS ${PORTABLE_TARGETS} ${copy} PARENT_SCOPE)
endfunction()

baton_link_portably(baton)
baton_link_portably(baton-cc)
baton_link_portably(baton-spirv)
set_target_properties(baton-cc-portable baton-spirv-portable PROPERTIES
    LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
target_sources(baton-spirv-portable PRIVATE src/compat/libstdcxx.cpp)

foreach(library ${SPIRV_TRANSLATOR} ${SPIRV_TOOLS})
    cmake_path(GET library FILENAME name)
    add_custom_command(OUTPUT ${portable_dir}/${name}
        COMMAND ${PYTHON} ${CMAKE_CURRENT_LIST_DIR}/lower_libstdcxx.py ${library}
            ${portable_dir}/${name}
        DEPENDS ${library} ${CMAKE_CURRENT_LIST_DIR}/lower_libstdcxx.py VERBATIM)
    list(APPEND PORTABLE_FILES ${portable_dir}/${name})
endforeach()
target_sources(portable PRIVATE ${PORTABLE_FILES})
