/* Kernels at the edge of what the analyses assume. docs/internals/soundness.md has the arguments.
 */
#include "compiler/paths.h"

#include "util/buffer.h"

#include <string.h>

CL_SUITE(assumptions);

/* A first launch this large waits for specialised code. */
enum { ITEMS = 1 << 14, GROUP = 64 };

/* `h` is i * factor + start, and `access` is made where it is below 2^20. */
static void check_wrapping_index(const char *access, cl_uint factor, cl_uint start)
{
    enum { BINS = 1 << 20 };
    static cl_uint bins[BINS], expected[BINS];
    struct bt_buffer source = {0};
    bt_buffer_printf(&source,
                     "kernel void k(global uint *bins, uint n, uint start) {"
                     "    uint h = (uint)get_global_id(0) * %uu + start; if (h < n) %s; }",
                     factor, access);
    cl_kernel kernel = build_kernel(source.data, "-baton-vector");
    cl_mem buffer = make_buffer(sizeof bins, NULL);
    cl_uint count = BINS;
    SET_ARGS(kernel, ARG(buffer), ARG(count), ARG(start));
    launch(kernel, ITEMS, GROUP);
    read_buffer(buffer, bins, sizeof bins);
    memset(expected, 0, sizeof expected);
    for (cl_uint i = 0, h = start; i < ITEMS; i++, h += factor)
        if (h < BINS)
            expected[h]++;
    cr_expect_arr_eq(bins, expected, sizeof bins, "%s", source.data);
    bt_buffer_free(&source);
}

Test(assumptions, an_index_may_wrap_in_lanes_that_do_not_use_it)
{
    static const cl_uint factors[] = {2654435761U, 0x7fffffff, 0x10000001, 0x4000001, -1U};
    for (size_t i = 0; i < BT_COUNT(factors); i++) {
        check_wrapping_index("atomic_inc(bins + h)", factors[i], 5000 - 3 * factors[i]);
        check_wrapping_index("bins[h]++", factors[i], 5000 - 3 * factors[i]);
    }
}

#define BOTH(...) __VA_ARGS__ static const char walk_source[] = #__VA_ARGS__;
// clang-format off
BOTH(static unsigned walk(unsigned a, unsigned b) {
    unsigned iterations = 3 + b % 11, t;
    if (b & 4) goto swap;
mix:
    a = a * 33 + (b >> 3);
    if (a & 8) goto count;
swap:
    t = a, a = b ^ iterations, b = t;
count:
    if (--iterations == 0) return a + b;
    if (b & 1) goto swap;
    goto mix;
})
// clang-format on

static int walked(int id, int size)
{
    (void)size;
    return (int)walk(INPUT(id), id);
}

Test(assumptions, one_branch_may_lead_to_both_entries_of_a_loop, .timeout = 60)
{
    check_paths(walk_source, "out[id] = walk(in[id], id);", SIZES(25, 64), walked);
    check_paths(walk_source, "int x = walk(in[id], id); barrier(CLK_LOCAL_MEM_FENCE); out[id] = x;",
                SIZES(25), walked);
}

static int once(int id, int size)
{
    (void)id, (void)size;
    return 1;
}

/* Each work-item takes a ticket, and then finds that nobody else has the same. */
#define TICKETS(lock, use)                                                                         \
    "local atomic_int held; local int next, owner[64];"                                            \
    "atomic_store(&held, 0); next = 0; barrier(CLK_LOCAL_MEM_FENCE);" lock                         \
    "int ticket = next; next = ticket + 1; atomic_store(&held, 0);"                                \
    "barrier(CLK_LOCAL_MEM_FENCE);" use "barrier(CLK_LOCAL_MEM_FENCE);"                            \
    "out[id] = owner[ticket] == lid;"

Test(assumptions, loads_from_one_address_differ_under_a_lock)
{
    check_paths("", TICKETS("while (atomic_exchange(&held, 1)) {}", "owner[ticket] = lid;"),
                SIZES(16, 37), once);
    check_paths("__attribute__((noinline)) void lock(local atomic_int *held) {"
                "    while (atomic_exchange(held, 1)) {} }",
                TICKETS("lock(&held);", "owner[ticket] = lid;"), SIZES(37), once);
}

static int sum_of_left_neighbours(int id, int size)
{
    int lid = id % size, sum = 0;
    for (int round = 0; round < INPUT(1) % 7 + 2 && lid > 0; round++)
        sum += INPUT(3 * (lid - 1) + round);
    return sum;
}

Test(assumptions, a_hoisted_index_may_be_poison_in_the_first_lane)
{
    check_paths("", SOURCE(
                    int sum = 0;
                    for (int round = 0; round < in[1] % 7 + 2; round++)
                        if (lid > 0)
                            sum += in[3 * (lid - 1) + round];
                    out[id] = sum;
                ), SIZES(4, 8, 16, 64),
                                                                     sum_of_left_neighbours);
}

static int own_input(int id, int size)
{
    (void)size;
    return INPUT(id);
}

Test(assumptions, lanes_do_not_share_what_they_allocate)
{
    if (is_on_stand_in())
        cr_skip_test("it has no alloca");
    check_paths("",
                "private int *a = __builtin_alloca(4 * size);"
                "for (int i = 0; i < size; i++) a[i] = in[id] + i;"
                "out[id] = a[in[id] % size] - in[id] % size;",
                SIZES(16), own_input);
}
