# Defines baton_hwloc and baton_ev: private copies of those static libraries. Both are built for
# executables, so their references to stderr and stdout are redirected (src/util/private_streams.c).
# hwloc has more redirected: src/util/nofail_alloc.h and src/devices/cpu/hwloc_host.c say why.

option(BATON_SHARED_HWLOC "Link the system's shared hwloc, plugins and all" OFF)
option(BATON_SHARED_EV "Link the system's shared libev" OFF)

# Falls back on the shared library where the archive is missing, or unfit for a shared object.
function(baton_private_copy name entry_point)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "HEAP;RENAMES;SOURCES")
    string(TOUPPER ${name} upper)
    find_library(${upper}_ARCHIVE lib${name}.a)
    set(copy ${PROJECT_BINARY_DIR}/libbaton_${name}.a)
    set(hide -Wl,--exclude-libs,libbaton_${name}.a)

    if(${upper}_ARCHIVE AND NOT BATON_SHARED_${upper})
        list(TRANSFORM arg_HEAP REPLACE ".+" "--redefine-sym=\\0=bt_nofail_\\0")
        set(streams stderr stdout)
        list(TRANSFORM streams REPLACE ".+" "--redefine-sym=\\0=bt_private_\\0")
        list(TRANSFORM arg_RENAMES REPLACE ".+" "--redefine-sym=\\0=bt_${name}_\\0")
        execute_process(COMMAND ${CMAKE_OBJCOPY} --preserve-dates ${streams} ${arg_HEAP}
            ${arg_RENAMES} ${${upper}_ARCHIVE} ${copy})
        execute_process(
            COMMAND ${CMAKE_C_COMPILER} -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -I.
                -Wl,-z,defs -u ${entry_point} util/nofail_alloc.c util/private_streams.c
                ${arg_SOURCES} ${copy} ${hide} -lm -o ${PROJECT_BINARY_DIR}/CMakeFiles/${name}_trial.so
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src RESULT_VARIABLE trial ERROR_QUIET)
    endif()

    if(trial STREQUAL "0")
        add_library(baton_${name} STATIC IMPORTED)
        set_target_properties(baton_${name} PROPERTIES IMPORTED_LOCATION ${copy})
        target_include_directories(baton_${name} INTERFACE ${${name}_INCLUDE_DIR})
        target_compile_definitions(baton_${name} INTERFACE BATON_PRIVATE_${upper})
        target_link_libraries(baton_${name} INTERFACE baton_util ${hide} m)
    else()
        message(NOTICE "Using the shared lib${name}: see docs/installing.md for what that changes")
        add_library(baton_${name} ALIAS baton::${name})
    endif()
endfunction()

baton_private_copy(hwloc hwloc_topology_load SOURCES devices/cpu/hwloc_host.c
    HEAP malloc calloc realloc strdup
    RENAMES getenv program_invocation_name fprintf __fprintf_chk fputc fwrite
        udev_new udev_unref udev_device_unref
        udev_device_new_from_subsystem_sysname udev_device_get_property_value)
baton_private_copy(ev ev_run)
