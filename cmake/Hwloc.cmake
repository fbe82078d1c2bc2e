# Defines baton_hwloc: a private copy of hwloc's static library, whose view of the process passes
# through src/devices/cpu/hwloc_host.c, which says why. Failing that, the shared library.

option(BATON_SHARED_HWLOC "Link the system's shared hwloc, plugins and all" OFF)
find_library(HWLOC_ARCHIVE libhwloc.a)

set(private_hwloc ${PROJECT_BINARY_DIR}/libbaton_hwloc.a)
set(hide_hwloc -Wl,--exclude-libs,libbaton_hwloc.a)

if(HWLOC_ARCHIVE AND NOT BATON_SHARED_HWLOC)
    set(renames getenv stderr stdout program_invocation_name udev_new udev_unref udev_device_unref
        udev_device_new_from_subsystem_sysname udev_device_get_property_value)
    list(TRANSFORM renames REPLACE ".+" "--redefine-sym=\\0=bt_hwloc_\\0")
    execute_process(
        COMMAND ${CMAKE_OBJCOPY} --preserve-dates ${renames} ${HWLOC_ARCHIVE} ${private_hwloc})

    # Another distribution's archive may need more, or be unfit for a shared library.
    execute_process(
        COMMAND ${CMAKE_C_COMPILER} -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -Wl,-z,defs
            -u hwloc_topology_load ${PROJECT_SOURCE_DIR}/src/devices/cpu/hwloc_host.c
            ${private_hwloc} ${hide_hwloc} -lm -o ${PROJECT_BINARY_DIR}/CMakeFiles/hwloc_trial.so
        RESULT_VARIABLE hwloc_trial ERROR_QUIET)
endif()

add_library(baton_hwloc INTERFACE)
if(hwloc_trial STREQUAL "0")
    target_include_directories(baton_hwloc SYSTEM INTERFACE ${hwloc_INCLUDE_DIR})
    target_link_libraries(baton_hwloc INTERFACE ${private_hwloc} ${hide_hwloc} m)
else()
    message(NOTICE "Using the shared hwloc, which loads its plugins into every host")
    target_link_libraries(baton_hwloc INTERFACE baton::hwloc)
endif()
