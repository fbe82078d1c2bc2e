#include "devices/cpu/cgroup.h"

#include "devices/cpu/system_file.h"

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

static void read_group(const char *path, struct bt_cgroup_limits *limits)
{
    int group = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (group < 0)
        return;

    tighten(&limits->processors, read_number(group, "cpu.max", 0),
            read_number(group, "cpu.max", 1));
    tighten(&limits->processors, read_number(group, "cpu.cfs_quota_us", 0),
            read_number(group, "cpu.cfs_period_us", 0));
    tighten(&limits->memory, read_number(group, "memory.max", 0), 1);
    tighten(&limits->memory, read_number(group, "memory.limit_in_bytes", 0), 1);
    close(group);
}

static void read_ancestors(const char *mount, const char *controllers, const char *group,
                           struct bt_cgroup_limits *limits)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s%s", mount, controllers, group);
    for (char *end = strchr(path, '\0'); end && (size_t)(end - path) > strlen(mount);
         end = strrchr(path, '/')) {
        *end = '\0';
        read_group(path, limits);
    }
}

struct bt_cgroup_limits bt_cgroup_limits(const char *membership, const char *mount)
{
    struct bt_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    char text[4096], *lines = text;
    bt_read_system_file(AT_FDCWD, membership, text, sizeof text);

    /* Each line is "id:controllers:group", where version 2 names no controllers. */
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (!*controllers || strstr(controllers, "cpu") || strstr(controllers, "memory")))
            read_ancestors(mount, controllers, line, &limits);
    }
    return limits;
}
