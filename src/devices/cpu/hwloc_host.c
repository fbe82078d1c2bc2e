/* The process as our private copy of hwloc sees it: cmake/PrivateCopies.cmake gives the prefix
 * bt_hwloc_ to its references to these names.
 *
 * hwloc loads every plugin that is installed, whether or not it is needed. That takes milliseconds,
 * and runs the constructors of libstdc++, libX11 and more in the host. Only the environment can
 * stop it, and that is the host's. Other variables make it print, write files or find nothing, so
 * it sees only those that describe a machine. */
#include "devices/cpu/hwloc_host.h"

#include "util/common.h"

#include <stdlib.h>
#include <string.h>

static bool ignores_environment;

void bt_hwloc_ignore_environment(void)
{
    ignores_environment = true;
}

char *bt_hwloc_getenv(const char *name)
{
    static const char *const honoured[] = {"HWLOC_XMLFILE", "HWLOC_SYNTHETIC", "HWLOC_FSROOT"};
    if (strcmp(name, "HWLOC_PLUGINS_PATH") == 0)
        return "";
    for (size_t i = 0; i < BT_COUNT(honoured) && !ignores_environment; i++)
        if (strcmp(name, honoured[i]) == 0)
            return secure_getenv(name);
    return NULL;
}

/* All that it would write is complaints. */
long bt_hwloc_fprintf(void)
{
    return 0;
}

#define SILENT __attribute__((alias("bt_hwloc_fprintf")))
long bt_hwloc___fprintf_chk(void) SILENT;
long bt_hwloc_fputc(void) SILENT;
long bt_hwloc_fwrite(void) SILENT;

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
