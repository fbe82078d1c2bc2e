/* Work-items that take different paths. */
#include "compiler/paths.h"

#include <limits.h>

CL_SUITE(divergence);

static int after_early_return(int id, int size)
{
    (void)size;
    return INPUT(id) % 3 == 0 ? UNTOUCHED : id;
}

Test(divergence, a_work_item_that_returned_writes_nothing)
{
    check_paths("", SOURCE(if (in[id] % 3 == 0) return; out[id] = id;), SIZES(7, 64), after_early_return);
}

static int before_and_after_exchange(int id, int size)
{
    int mirrored = id / size * size + size - 1 - id % size;
    return (INPUT(id) % 3 ? INPUT(id + 1) : id) + (INPUT(mirrored) % 3 ? 5 : INPUT(mirrored + 1));
}

Test(divergence, a_load_stays_before_the_store_that_replaces_its_value)
{
    check_paths("", SOURCE(
                    local int tile[64];
                    tile[lid] = in[id + 1];
                    barrier(CLK_LOCAL_MEM_FENCE);
                    int old = id;
                    if (in[id] % 3) {
                        old = tile[lid];
                        tile[lid] = 5;
                    }
                    out[id] = old;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    out[id] += tile[size - 1 - lid];
                ), SIZES(7, 64), before_and_after_exchange);
}

static int rounds_counted(int id, int size)
{
    (void)size;
    int iterations = 0;
    for (int x = INPUT(id) + 1; x != 1 && iterations < 50; iterations++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    return iterations;
}

Test(divergence, a_uniform_counter_keeps_the_value_it_had_when_each_lane_left)
{
    check_paths("", SOURCE(
                    int iterations = 0;
                    for (int x = in[id] + 1; x != 1 && iterations < 50; iterations++)
                        x = x % 2 ? 3 * x + 1 : x / 2;
                    out[id] = iterations;
                ), SIZES(35, 128), rounds_counted);
}

static int first_match(int id, int size)
{
    (void)size;
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < i; j++)
            if ((INPUT(i * 9 + j) + id) % 23 == 0)
                return i * 100 + j;
    return -1;
}

Test(divergence, lanes_leave_two_loops_at_once)
{
    check_paths(SOURCE(
        int find(global const int *in, int id, int limit) {
            for (int i = 0; i < limit; i++)
                for (int j = 0; j < i; j++)
                    if ((in[i * 9 + j] + id) % 23 == 0)
                        return i * 100 + j;
            return -1;
        }
    ),
                "out[id] = find(in, id, 9 + in[0]);", SIZES(30, 64), first_match);
}

static int just_the_id(int id, int size)
{
    (void)size;
    return id;
}

Test(divergence, a_uniform_access_in_a_branch_that_no_lane_takes_does_not_happen)
{
    check_paths(
        "",
        SOURCE(
            global int *nowhere = (global int *)(size_t)in[0];
            out[id] = id;
            if (in[id] < 0) {
                out[id] = *nowhere;
                nowhere[1] = 1;
            }
        ),
        SIZES(16, 21), just_the_id);
}

static int quotients(int id, int size)
{
    (void)size;
    int divisor = id % 4 - 1;
    return divisor > 0 ? (int)((INT_MIN + (long)id) / divisor + (LONG_MIN + id) % divisor) : 0;
}

Test(divergence, division_by_zero_and_overflow_trap_in_no_lane)
{
    check_paths("", SOURCE(
                    int divisor = id % 4 - 1, x = divisor > 0 ? id : in[0];
                    volatile int q = (INT_MIN + x) / divisor + (LONG_MIN + x) % divisor;
                    out[id] = divisor > 0 ? q : 0;
                ), SIZES(19, 32),
                                                               quotients);
}

static int locked_count(int id, int size)
{
    return id == 0 ? 3 * size : id == 1 ? 0 : UNTOUCHED;
}

Test(divergence, a_spin_lock_does_not_deadlock)
{
    check_paths("global int lock, count;",
                SOURCE(
                    while (atomic_cmpxchg(&lock, 0, 1) != 0) {}
                    if (++count == get_global_size(0)) {
                        out[0] = count;
                        out[1] = count = 0;
                    }
                    atomic_xchg(&lock, 0);
                ),
                SIZES(40), locked_count);
}

static int one_each(int id, int size)
{
    (void)id, (void)size;
    return UNTOUCHED + 3;
}

Test(divergence, an_atomic_counter_gives_each_active_lane_its_own_places)
{
    check_paths("",
                SOURCE(
                    local int next;
                    next = 0;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    global int *own = out + id - lid;
                    for (int i = 0; i < 3; i++) {
                        if ((in[id] + i) % 3 == 0) {
                            int place = atomic_add(&next, 3);
                            own[place / 3] += 3;
                        }
                    }
                ),
                SIZES(27, 64), one_each);
}

/* Dividends just around multiples of divisors of every length. */
static int quotients_and_remainders(int id, int size)
{
    (void)size;
    uint64_t digest = 0;
    for (int i = 0; i < 64 * 3; i++) {
        uint64_t y = ((id * 0x9e3779b97f4a7c15U - 1) >> i / 3) | 1;
        uint64_t x = (UINT64_MAX >> id % 20) / y * y + i % 3 - 1;
        int64_t negative = (int64_t)(y >> 1 | 2) * (id % 2 ? 1 : -1);
        digest = digest * 31 + x / y + x % y * 3 + x % 1000000007 + (int64_t)x / negative +
                 (int64_t)x % negative * 5 + (int64_t)x / -7;
    }
    return (int)(digest ^ digest >> 32);
}

Test(divergence, division_of_64_bits_is_exact)
{
    check_paths("",
                "ulong digest = 0; for (int i = 0; i < 64 * 3; i++) {"
                "ulong y = ((id * 0x9e3779b97f4a7c15ul - 1) >> i / 3) | 1;"
                "ulong x = (ULONG_MAX >> id % 20) / y * y + i % 3 - 1;"
                "long negative = (long)(y >> 1 | 2) * (id % 2 ? 1 : -1);"
                "digest = digest * 31 + x / y + x % y * 3 + x % 1000000007 + (long)x / negative +"
                "(long)x % negative * 5 + (long)x / -7; } out[id] = digest ^ digest >> 32;",
                SIZES(1000), quotients_and_remainders);
}

static int seventh_or_first(int id, int size)
{
    (void)size;
    int byte = INPUT(4 * id + 2) >> 8, second = INPUT(4 * id + 1), other = INPUT(id % 8 * 9 + 1);
    return second + (second < other ? byte / 7 : id);
}

Test(divergence, one_element_of_a_divided_vector_survives_a_select)
{
    check_paths("",
                "uint4 q = as_uint4(vload4(id, in)), other = as_uint4(vload4(0, in + id % 8 * 9));"
                "uint4 seventh = (uint4)(uint)as_uchar16(q).s9 / 7;"
                "out[id] = q.y + select((uint4)(size, id, 1, 2), seventh, q < other).y;",
                SIZES(35), seventh_or_first);
}
