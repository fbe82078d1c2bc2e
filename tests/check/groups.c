/* Barriers and races, which only the CPU checks. One work-group runs, so that it is known which
 * work-item comes first. */
#include "check/rig.h"

#include <fnmatch.h>

#define SYNC "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
#define FIRST_GROUP "if (get_group_id(0)) return; "

CL_SUITE(groups);

static const char *const paths[] = {"-baton-scalar", "-baton-vector"};

Test(groups, a_barrier_that_some_do_not_reach_is_named)
{
    for (size_t i = 0; i < BT_COUNT(paths); i++) {
        cl_kernel kernel = checked_kernel("",
                                          "if (i == 40 && n == 1) return;\n" SYNC "\n"
                                          "for (int r = 0; r < 2 - (i == 5 && n == 2); r++)\n" SYNC
                                          "\nif (i >= 32 || n != 3) " SYNC,
                                          paths[i]);
        EXPECT_CORRECT(kernel, 0);
        EXPECT_CORRECT(kernel, 3);
        EXPECT_FAULT(kernel, 1, "k.cl:2", 40,
                     "does not reach this barrier, where others of its group wait");
        EXPECT_FAULT(kernel, 2, "k.cl:4", 5,
                     "does not reach this barrier, where others of its group wait");
    }
}

/* Which of the two is seen second depends on the number of lanes, unless they are far apart. */
Test(groups, a_race_names_both_lines)
{
    cl_kernel kernel =
        checked_kernel("",
                       FIRST_GROUP "scratch[l] = 0; " SYNC "\n"
                                   "if (l == 0) scratch[3] = 1;\n"
                                   "if (l == 0) out[0] = scratch[4];\n"
                                   "if (l == 0) atomic_inc(scratch + 5);\n"
                                   "if (n >= 8) " SYNC "\n"
                                   "if (l != 31) return;\n"
                                   "if (n % 8 == 1) out[1] = scratch[3];\n"
                                   "if (n % 8 == 2) ((local char *)scratch)[17] = 1;\n"
                                   "if (n % 8 == 3) scratch[3] = 2;\n"
                                   "if (n % 8 == 4) scratch[5] = 2;\n"
                                   "scratch[3] = 1; out[2] = scratch[4];\n"
                                   "atomic_inc(scratch + 5);",
                       "");
    EXPECT_CORRECT(kernel, 0);
    for (int n = 9; n <= 12; n++)
        EXPECT_CORRECT(kernel, n);
    EXPECT_FAULT(kernel, 1, "k.cl:7", 31,
                 "read of 4 bytes at offset 12 of `scratch` races with the write at k.cl:2 by "
                 "work-item (0, 0, 0)");
    EXPECT_FAULT(kernel, 2, "k.cl:8", 31,
                 "write of 1 byte at offset 17 of `scratch` races with the read at k.cl:3 by "
                 "work-item (0, 0, 0)");
    EXPECT_FAULT(kernel, 3, "k.cl:9", 31,
                 "write of 4 bytes at offset 12 of `scratch` races with the write at k.cl:2 by "
                 "work-item (0, 0, 0)");
    EXPECT_FAULT(kernel, 4, "k.cl:10", 31,
                 "write of 4 bytes at offset 20 of `scratch` races with the atomic write at k.cl:4 "
                 "by work-item (0, 0, 0)");
}

static void expect_like(cl_kernel kernel, int n, const char *pattern)
{
    const char *text = outcome_of(enqueue_with(kernel, n));
    cr_expect_eq(fnmatch(pattern, text, 0), 0, "\"%s\" is not \"%s\"", text, pattern);
}

Test(groups, neighbours_in_one_vector_race_too)
{
    for (size_t i = 0; i < BT_COUNT(paths); i++) {
        cl_kernel kernel = checked_kernel("",
                                          "scratch[l >> (n == 1)] = l;\n" SYNC "\n"
                                          "int seen = scratch[l & ~(n == 2)];\n"
                                          "if (l & 1) scratch[l & ~(n == 2)] = seen + 1;",
                                          paths[i]);
        EXPECT_CORRECT(kernel, 0);
        expect_like(kernel, 1, "k.cl:1: *: write * of `scratch` races with the write at k.cl:1 *");
        expect_like(kernel, 2, "k.cl:4: *: write * of `scratch` races with the read at k.cl:3 *");
    }
}

Test(groups, writes_of_one_value_do_not_race)
{
    cl_kernel kernel = checked_kernel(
        "", "scratch[l] = 7; scratch[(l + 1) % 32] = scratch[l] + n; out[i] = scratch[l];", "");
    EXPECT_CORRECT(kernel, 0);
    expect_like(kernel, 1, "k.cl:1: *: write * of `scratch` races with the write at k.cl:1 *");
}

Test(groups, locks_and_barriers_of_sub_groups_order_accesses)
{
    cl_kernel kernel = checked_kernel(
        "",
        "local atomic_int lock; if (l == 0) { atomic_init(&lock, 0); scratch[0] = 0; } " SYNC
        "if (get_sub_group_local_id() == 0) {\n"
        "    while (atomic_exchange(&lock, 1)); scratch[0]++; atomic_store(&lock, 0); } " SYNC "\n"
        "scratch[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n"
        "out[i] = scratch[l ^ n];",
        "-cl-std=CL3.0");
    EXPECT_CORRECT(kernel, 15);
    expect_like(kernel, 16, "k.cl:3: *: write * of `scratch` races with the read at k.cl:4 *");
}

Test(groups, global_races_are_found_on_request)
{
    static const char body[] = "if (i == 1) out[0] = 1;\n"
                               "if (n == 1) " SYNC "\n"
                               "if (i == 31 && n < 2) out[1] = out[0];\n"
                               "if (i == 63 && n >= 2) out[0] = n - 1;\n"
                               "atomic_add(out + 2, in[0]);";
    EXPECT_CORRECT(checked_kernel("", body, ""), 0);

    cl_kernel kernel = checked_kernel("", body, "-baton-check=all");
    EXPECT_FAULT(kernel, 0, "k.cl:3", 31,
                 "read of 4 bytes at offset 0 of `out` races with the write at k.cl:1 by "
                 "work-item (1, 0, 0)");
    EXPECT_CORRECT(kernel, 1);
    EXPECT_CORRECT(kernel, 2);
    expect_like(kernel, 3, "k.cl:[14]: *: write * of `out` races with the write at k.cl:[14] *");
}
