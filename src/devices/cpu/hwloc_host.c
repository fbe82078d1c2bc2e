/* The process as our private copy of hwloc sees it: cmake/PrivateCopies.cmake gives the prefix
 * bt_hwloc_ to its references to these names.
 *
 * hwloc loads every plugin that is installed, whether or not it is needed. That takes milliseconds,
 * and runs the constructors of libstdc++, libX11 and more in the host. Only the environment can
 * stop it, and that is the host's. */

#include <stdlib.h>
#include <string.h>

char *bt_hwloc_getenv(const char *name)
{
    if (strcmp(name, "HWLOC_PLUGINS_PATH") == 0)
        return "";
    if (strcmp(name, "HWLOC_HIDE_ERRORS") == 0)
        return "2"; /* all of them: Baton prints nothing unasked */
    return secure_getenv(name);
}

char *bt_hwloc_program_invocation_name;

/* udev only describes disks, and hwloc does without it when it has no context. */
void *bt_hwloc_udev_new(void)
{
    return NULL;
}

#define NEVER_CALLED __attribute__((alias("bt_hwloc_udev_new")))
void *bt_hwloc_udev_unref(void) NEVER_CALLED;
void *bt_hwloc_udev_device_new_from_subsystem_sysname(void) NEVER_CALLED;
void *bt_hwloc_udev_device_get_property_value(void) NEVER_CALLED;
void *bt_hwloc_udev_device_unref(void) NEVER_CALLED;
