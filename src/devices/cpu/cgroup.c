#include "devices/cpu/cgroup.h"

#include "devices/cpu/system_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file's first or second number; 0 for "max", -1, or no such file. */
static uint64_t read_number(int directory, const char *name, int index)
{
    char text[64], *rest;
    bt_read_system_file(directory, name, text, sizeof text);
    long long number = strtoll(text, &rest, 10);
    if (index == 1)
        number = strtoll(rest, NULL, 10);
    return BT_MAX(number, 0);
}

static void tighten(uint64_t *limit, uint64_t amount, uint64_t unit)
{
    if (amount && unit)
        *limit = BT_MIN(*limit, bt_divide_up(amount, unit));
}

static void read_group(int hierarchy, const char *path, struct bt_cgroup_limits *limits)
{
    int group = openat(hierarchy, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (group < 0)
        return;

    tighten(&limits->processors, read_number(group, "cpu.max", 0),
            read_number(group, "cpu.max", 1));
    tighten(&limits->processors, read_number(group, "cpu.cfs_quota_us", 0),
            read_number(group, "cpu.cfs_period_us", 0));
    tighten(&limits->memory, read_number(group, "memory.max", 0), 1);
    tighten(&limits->memory, read_number(group, "memory.high", 0), 1);
    tighten(&limits->memory, read_number(group, "memory.limit_in_bytes", 0), 1);
    close(group);
}

/* Groups are named from the root of their hierarchy, but a container has only a part of that
 * mounted. So the directory is the longest tail of the name that exists. */
static const char *mounted_part(int hierarchy, const char *group)
{
    for (const char *tail = group; tail && tail[0] && tail[1]; tail = strchr(tail + 1, '/'))
        if (faccessat(hierarchy, tail + 1, F_OK, 0) == 0)
            return tail;
    return "";
}

static void read_ancestors(const char *mount, const char *name, const char *group,
                           struct bt_cgroup_limits *limits)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", mount, name);
    int hierarchy = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (hierarchy < 0)
        return;

    snprintf(path, sizeof path, ".%s", mounted_part(hierarchy, group));
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        read_group(hierarchy, path, limits);
    }
    close(hierarchy);
}

static void read_hierarchy(const char *mount, char *controllers, const char *group,
                           struct bt_cgroup_limits *limits)
{
    /* Version 2 names no controllers. Beside version 1, it has a directory of its own. */
    if (!*controllers) {
        read_ancestors(mount, "", group, limits);
        read_ancestors(mount, "unified", group, limits);
        return;
    }

    /* Several that are mounted together may be in another order there, with a link for each. */
    if (strchr(controllers, ','))
        read_ancestors(mount, controllers, group, limits);
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0 || strcmp(name, "memory") == 0)
            read_ancestors(mount, name, group, limits);
}

struct bt_cgroup_limits bt_cgroup_limits(const char *membership, const char *mount)
{
    struct bt_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    char text[16384], *lines = text;
    bt_read_system_file(AT_FDCWD, membership, text, sizeof text);

    /* Each line is "id:controllers:group". */
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (line)
            read_hierarchy(mount, controllers, line, &limits);
    }
    return limits;
}
