/* Barriers in every kind of control flow, and what lives across them. */
#include "compiler/paths.h"

CL_SUITE(barriers);

static const char tile[] = "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n";

static int prefix_sum(int id, int size)
{
    int sum = 0;
    for (int i = id - id % size; i <= id; i++)
        sum += INPUT(i);
    return sum;
}

Test(barriers, in_a_loop)
{
    check_paths(tile,
                SOURCE(
                    local int t[1024];
                    t[lid] = in[id];
                    for (int gap = 1; gap < size; gap *= 2) {
                        SYNC;
                        int left = lid >= gap ? t[lid - gap] : 0;
                        SYNC;
                        t[lid] += left;
                    }
                    out[id] = t[lid];
                ),
                SIZES(1, 35, 1024), prefix_sum);
}

static int by_group_parity(int id, int size)
{
    int first = id - id % size;
    return id / size % 2 ? INPUT(first + size - 1 - id % size) : -INPUT(first + (id + 1) % size);
}

Test(barriers, in_both_arms_of_a_branch_and_in_a_function)
{
    check_paths(SOURCE(
        int swap(local int *t, int value, int from) {
            t[get_local_id(0)] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            return t[from];
        }
    ),
                SOURCE(
                    local int t[64];
                    if (get_group_id(0) % 2)
                        out[id] = swap(t, in[id], size - 1 - lid);
                    else
                        out[id] = -swap(t, in[id], (lid + 1) % size);
                ),
                SIZES(30, 64), by_group_parity);
}

static int after_shared_rounds(int id, int size)
{
    int lid = id % size;
    return (lid + 3) % size + 100 * (3 + lid);
}

Test(barriers, in_the_shared_rounds_of_an_uneven_loop)
{
    check_paths(tile,
                SOURCE(
                    local int t[64];
                    int value = lid, shared = 3 + in[0];
                    for (int round = 0; round < shared + lid; round++) {
                        if (round < shared) {
                            t[lid] = value;
                            SYNC;
                            value = t[(lid + 1) % size];
                            SYNC;
                        }
                        value += 100;
                    }
                    out[id] = value;
                ),
                SIZES(17, 64), after_shared_rounds);
}

static int with_some_gone(int id, int size)
{
    return id % size >= 20 ? UNTOUCHED : INPUT(id - id % size + 19 - id % size) + INPUT(id);
}

Test(barriers, go_on_without_work_items_that_have_returned)
{
    check_paths(tile, SOURCE(
                    local int t[20];
                    if (lid >= 20)
                        return;
                    int own = t[lid] = in[id];
                    SYNC;
                    out[id] = t[19 - lid] + own;
                ), SIZES(20, 50),
                                                                 with_some_gone);
}

static int neighbours_value(int id, int size)
{
    return INPUT(id - id % size + (id + 1) % size) + id;
}

Test(barriers, restrict_does_not_hide_the_writes_of_other_work_items)
{
    check_paths(SOURCE(
        int relay(local int *restrict t, int lid, int next, int value) {
            t[lid] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            t[next] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            return t[lid];
        }
    ),
                "local int t[64]; out[id] = relay(t, lid, (lid + size - 1) % size, in[id]) + id;",
                SIZES(33), neighbours_value);
}

static int table_entry(int id, int size)
{
    (void)size;
    return INPUT(id) % 3000 * id + 5;
}

Test(barriers, a_large_private_array_and_a_pointer_into_it_survive)
{
    check_paths(tile, SOURCE(
                    int table[3000];
                    for (int i = 0; i < 3000; i++)
                        table[i] = i * id;
                    int *entry = table + in[id] % 3000;
                    SYNC;
                    *entry += 5;
                    SYNC;
                    out[id] = *entry;
                ), SIZES(48), table_entry);
}

static int collected(int id, int size)
{
    int first = id - id % size, most = 0;
    for (int i = first; i < first + size; i++)
        most = BT_MAX(most, INPUT(i));
    return prefix_sum(id, size) - INPUT(id) + most + INPUT(first + size - 1) + 1;
}

Test(barriers, collective_functions_see_the_whole_group)
{
    check_paths("", SOURCE(
                    out[id] = work_group_scan_exclusive_add(in[id]) +
                              work_group_reduce_max(in[id]) +
                              work_group_broadcast(in[id], size - 1) +
                              work_group_any(lid == size - 1) + 2 * work_group_all(lid > 0);
                ),
                                                                                   SIZES(1, 70),
                                                                                   collected);
}
