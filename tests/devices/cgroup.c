/* Control groups' limits, read from a tree of files that the test writes. */
#include "devices/cpu/cgroup.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[] = "/tmp/baton-cgroup-XXXXXX";

static void enter_new_tree(void)
{
    cr_assert(mkdtemp(root) && chdir(root) == 0);
}

static int remove_entry(const char *path, BT_UNUSED const struct stat *status, BT_UNUSED int type,
                        BT_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_tree(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(cgroup, .init = enter_new_tree, .fini = remove_tree, .timeout = 10);

static void put(const char *path, const char *text)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char directory[64];
        snprintf(directory, sizeof directory, "%.*s", (int)(slash - path), path);
        mkdir(directory, 0700);
    }
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void expect_limits(uint64_t processors, uint64_t memory)
{
    struct bt_cgroup_limits limits = bt_cgroup_limits("self", "fs");
    cr_assert_eq(limits.processors, processors);
    cr_assert_eq(limits.memory, memory);
}

Test(cgroup, missing_files_and_max_mean_no_limit)
{
    expect_limits(UINT64_MAX, UINT64_MAX);
    put("self", "0::/\n");
    put("fs/cpu.max", "max 100000\n");
    put("fs/memory.max", "max\n");
    expect_limits(UINT64_MAX, UINT64_MAX);
}

Test(cgroup, the_tightest_ancestor_counts_and_a_quota_rounds_up)
{
    put("self", "0::/outer/inner\n");
    put("fs/outer/inner/cpu.max", "800000 100000\n");
    put("fs/outer/cpu.max", "250000 100000\n");
    put("fs/outer/inner/memory.max", "2000\n");
    put("fs/memory.max", "1000\n");
    expect_limits(3, 1000);
}

Test(cgroup, version_1_is_read_even_where_a_container_sees_only_its_own_group)
{
    put("self", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n");
    put("fs/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    put("fs/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("fs/memory/memory.limit_in_bytes", "4096\n");
    expect_limits(2, 4096);
}

Test(cgroup, the_limit_at_which_memory_is_throttled_counts)
{
    put("self", "0::/service\n");
    put("fs/service/memory.max", "max\n");
    put("fs/service/memory.high", "3000\n");
    expect_limits(UINT64_MAX, 3000);
    put("fs/service/memory.max", "2000\n");
    expect_limits(UINT64_MAX, 2000);
}

Test(cgroup, a_subgroup_of_a_containers_own_group_is_found)
{
    put("self", "5:memory:/docker/1f/jobs/7\n4:cpu:/docker/1f/jobs/7\n");
    put("fs/memory/memory.limit_in_bytes", "8192\n");
    put("fs/memory/jobs/7/memory.limit_in_bytes", "4096\n");
    put("fs/memory/7/memory.limit_in_bytes", "1\n");
    put("fs/cpu/jobs/7/cpu.cfs_quota_us", "-1\n");
    put("fs/cpu/jobs/cpu.cfs_quota_us", "300000\n");
    put("fs/cpu/jobs/cpu.cfs_period_us", "100000\n");
    expect_limits(3, 4096);
}

Test(cgroup, both_versions_are_read_on_a_hybrid_mount)
{
    put("self", "4:cpuacct,cpu:/job\n0::/job\n");
    put("fs/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    put("fs/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    cr_assert_eq(symlink("cpu,cpuacct", "fs/cpu"), 0);
    put("fs/unified/job/memory.max", "5000\n");
    expect_limits(2, 5000);
}
