/* Vector loads and stores, async copies and atomics. */
#include "support/support.h"

CL_SUITE(memory);

/* Runs the kernel on `data`, in groups of 35. */
static void run_on(const char *source, void *data, size_t size, size_t groups)
{
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0");
    cl_mem buffer = make_buffer(size, data);
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, groups * 35, 35);
    read_buffer(buffer, data, size);
}

Test(memory, vectors_of_three_touch_three_elements_at_any_alignment)
{
    short data[1 + 3 * 35 + 1];
    for (size_t i = 0; i < BT_COUNT(data); i++)
        data[i] = i;
    const char *source = SOURCE(
        kernel void k(global short *p) { vstore3(-vload3(get_global_id(0), p + 1), get_global_id(0), p + 1);
        }
    );
    run_on(source, data, sizeof data, 1);
    for (int i = 0; i <= 3 * 35; i++)
        cr_assert_eq(data[i], -i);
    cr_assert_eq(data[3 * 35 + 1], 3 * 35 + 1);
}

Test(memory, async_copies_gather_and_scatter_more_than_a_group_holds)
{
    int data[200];
    for (int i = 0; i < 200; i++)
        data[i] = i;
    const char *source = SOURCE(
        kernel void k(global int *p) {
            local int even[100], mirrored[100];
            event_t copied = async_work_group_strided_copy(even, p, 100, 2, 0);
            wait_group_events(1, &copied);
            for (int i = get_local_id(0); i < 100; i += 35)
                mirrored[i] = even[99 - i];
            barrier(CLK_LOCAL_MEM_FENCE);
            copied = async_work_group_strided_copy(p + 1, mirrored, 100, 2, 0);
            wait_group_events(1, &copied);
        }
    );
    run_on(source, data, sizeof data, 1);
    for (int i = 0; i < 200; i++)
        cr_assert_eq(data[i], i % 2 ? 199 - i : i);
}

enum { GROUPS = 300, ITEMS = GROUPS * 35 };

Test(memory, legacy_atomics_lose_no_update)
{
    struct {
        int64_t sum;
        int32_t count, lowest;
        uint32_t highest, winners, flag;
    } totals = {0};
    const char *source = SOURCE(
        typedef struct {
            long sum;
            int count, lowest;
            uint highest, winners, flag;
        } totals;
        kernel void k(global totals *t) {
            int i = get_global_id(0);
            atom_add(&t->sum, (long)i << 32);
            atomic_dec(&t->count);
            atomic_min(&t->lowest, 5 - i);
            atomic_max(&t->highest, (uint)(5 - i));
            if (atomic_cmpxchg(&t->flag, 0, 1) == 0)
                atomic_inc(&t->winners);
        }
    );
    run_on(source, &totals, sizeof totals, GROUPS);
    cr_assert_eq(totals.sum, (int64_t)ITEMS * (ITEMS - 1) / 2 << 32);
    cr_assert_eq(totals.count, -ITEMS);
    cr_assert_eq(totals.lowest, 6 - ITEMS);
    cr_assert_eq(totals.highest, UINT32_MAX);
    cr_assert_eq(totals.winners, 1);
}

Test(memory, compare_exchange_reports_what_it_found)
{
    double sum = 0;
    const char *source = SOURCE(
        kernel void k(global atomic_double *sum) {
            double seen = -1;
            while (!atomic_compare_exchange_weak(sum, &seen, seen + 0.5))
                continue;
        }
    );
    run_on(source, &sum, sizeof sum, GROUPS);
    cr_assert_eq(sum, ITEMS * 0.5);
}

Test(memory, an_atomic_flag_makes_a_lock)
{
    int data[2] = {0};
    const char *source = SOURCE(
        kernel void k(global int *p) {
            global atomic_flag *lock = (global atomic_flag *)p;
            while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire))
                continue;
            p[1]++;
            atomic_flag_clear_explicit(lock, memory_order_release);
        }
    );
    run_on(source, data, sizeof data, GROUPS);
    cr_assert_arr_eq(data, ((int[]){0, ITEMS}), sizeof data);
}

Test(memory, get_fence_tells_local_from_global)
{
    int data[35] = {0};
    const char *source = SOURCE(
        kernel void k(global int *p) {
            local int shared;
            int i = get_global_id(0);
            p[i] = get_fence(i % 2 ? (int *)&shared : (int *)p) == CLK_LOCAL_MEM_FENCE;
        }
    );
    run_on(source, data, sizeof data, 1);
    for (int i = 0; i < 35; i++)
        cr_assert_eq(data[i], i % 2);
}
