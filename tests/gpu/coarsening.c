/* Ranges so large that a thread runs several work-items. Each kernel must give what it gives on the
 * CPU device, also where those part ways, and in a last block that has fewer groups. */
#include "gpu/rig.h"

#include <stdlib.h>
#include <string.h>

GPU_SUITE(coarsening, open_gpu_and_cpu);

enum { SIDE = 8, WIDE = 11, NARROW = 3 }; /* the latter two in groups */

#define KERNEL(body)                                                                               \
    "kernel void k(global uint *out, global const uint *in, local uint *extra, int w, int h) {"    \
    "int x = get_global_id(0), y = get_global_id(1), tx = get_local_id(0), ty = get_local_id(1);"  \
    "local uint a[8][8], b[8][8]; uint sum = 0;" body                                              \
    "if (x < w && y < h) out[y * w + x] = sum; }"
#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE);"

static void run_on(cl_device_id device, cl_kernel kernel, size_t columns, size_t rows,
                   cl_uint *words)
{
    size_t size = columns * rows * sizeof *words;
    cl.queue = KEEP(CL_MAKE(clCreateCommandQueueWithProperties, cl.context, device, NULL));
    fill_random(words, size, 3);
    cl_mem out = make_buffer(size, NULL);
    SET_ARGS(kernel, ARG(out), ARG(make_buffer(size, words)),
             LOCAL_ARG(SIDE * SIDE * sizeof *words), ARG((cl_int)columns), ARG((cl_int)rows));
    launch_range(kernel, 2, (size_t[]){bt_round_up(columns, SIDE), bt_round_up(rows, SIDE)},
                 (size_t[]){SIDE, SIDE});
    read_buffer(out, words, size);
}

static void expect_same_at_width(const char *source, size_t width)
{
    size_t groups = 600 * CL_INFO(cl_uint, clGetDeviceInfo, cl.device, CL_DEVICE_MAX_COMPUTE_UNITS);
    size_t columns = width * SIDE - 3, rows = (groups / width / 4 * 4 + 3) * SIDE - 5;
    size_t size = columns * rows * sizeof(cl_uint);
    cl_uint *results[] = {malloc(size), malloc(size)};
    cl_kernel kernel = build_kernel(source, "-w");
    for (int i = 0; i < 2; i++)
        run_on(cl.devices[i], kernel, columns, rows, results[i]);
    cr_assert_eq(memcmp(results[0], results[1], size), 0, "%s", source);
    free(results[0]);
    free(results[1]);
}

static void expect_same_as_cpu(const char *source)
{
    expect_same_at_width(source, WIDE);
    expect_same_at_width(source, NARROW);
}

Test(coarsening, keeps_ids)
{
    expect_same_as_cpu(KERNEL("sum = get_group_id(0) + 31 * get_group_id(1) + 1009 * tx + 7919 * ty"
                              "+ 104729 * get_num_groups(0);"));
}

Test(coarsening, lets_work_items_part_ways)
{
    expect_same_as_cpu(
        KERNEL("if (x >= w || y >= h) return; uint v = in[y * w + x];"
               "if (v & 1) { sum = in[x]; if (v & 2) sum *= in[y]; } else sum = v;"));
    expect_same_as_cpu(KERNEL("if (x >= w || y >= h) return;"
                              "for (uint v = in[y * w + x] & 31; v; v >>= 1) sum += in[v];"));
}

Test(coarsening, shares_what_depends_on_one_id)
{
    expect_same_as_cpu(
        KERNEL("if (x >= w || y >= h) return;"
               "for (int i = 0; i < w / 16; i++) sum += in[y * 5 + i] * in[i * w + x];"));
}

Test(coarsening, multiplies_tiles)
{
    expect_same_as_cpu(
        KERNEL("for (int i = 0; i < w / 40; i++) {"
               "a[ty][tx] = in[y * 16 + i * 8 + tx]; b[ty][tx] = in[(i * 8 + ty) * w + x];" BARRIER
               "for (int j = 0; j < 8; j++) sum += a[ty][j] * b[j][tx];" BARRIER "}"));
}

Test(coarsening, keeps_each_groups_local_memory)
{
    expect_same_as_cpu(KERNEL("a[ty][tx] = tx; b[ty][tx] = 1; extra[ty * 8 + tx] = y;" BARRIER
                              "if (x % 3) a[ty][tx] = 7; b[ty][tx] += extra[tx * 8 + ty];" BARRIER
                              "extra[ty * 8 + tx] += a[tx][ty];" BARRIER
                              "sum = a[7 - ty][tx] * b[tx][ty] + extra[63 - ty * 8 - tx];"));
    expect_same_as_cpu(KERNEL("extra[ty * 8 + tx] = ty; a[ty][tx] = 3;" BARRIER
                              "local uint *p = x & 8 ? extra : a[0]; p[ty * 8 + tx] += 1;" BARRIER
                              "sum = extra[tx * 8 + ty] * 100 + a[tx][ty];"));
}

Test(coarsening, counts_every_work_items_atomics)
{
    expect_same_as_cpu(KERNEL("atomic_inc(out); atomic_add(out + 1, y); atomic_add(out + 2, x);"
                              "if (in[y * 8 + tx] & 1) atomic_inc(out + 3); return;"));
    expect_same_as_cpu(KERNEL("a[ty][tx] = 0;" BARRIER "atomic_inc(a[0]);"
                              "if (in[x] & 1) atomic_add(&a[1][tx], 2);" BARRIER
                              "sum = a[0][0] + 100 * a[1][ty];"));
}

Test(coarsening, swaps_what_each_work_item_has_loaded)
{
    expect_same_as_cpu(KERNEL(
        "a[ty][tx] = in[y * 8 + x]; b[ty][tx] = in[x];" BARRIER "uint p = a[ty][tx], q = b[tx][ty];"
        "if (p > q) a[ty][tx] = q, b[tx][ty] = p;" BARRIER "sum = a[tx][ty] - 3 * b[ty][tx];"));
}

Test(coarsening, reads_neighbours_only_within_borders)
{
    expect_same_as_cpu(KERNEL("for (int j = -1; j < 2; j++) for (int i = -1; i < 2; i++)"
                              "if (x + i >= 0 && x + i < w && y + j >= 0 && y + j < h)"
                              "sum = 3 * sum + in[(y + j) * w + x + i] * in[y / 2 + i + 1];"));
    expect_same_as_cpu(KERNEL("if (x >= w || y >= h) return; uint at = y * w + x;"
                              "if (at > 2) sum = in[at - 3]; if (at) sum += 5 * in[at - 1];"
                              "sum ^= in[at]; if (x + 1 < w) sum += in[at + 1];"));
}

Test(coarsening, cuts_windows_off_at_borders)
{
    expect_same_as_cpu(KERNEL("for (int j = max(y - 1, 0); j < min(y + 2, h); j++)"
                              "for (int i = max(x - 2, 0); i <= min(x + 2, w - 1); i++)"
                              "sum = 3 * sum + in[j * w + i];"));
}

Test(coarsening, leaves_windows_early_and_with_their_last_index)
{
    expect_same_as_cpu(KERNEL("int i = max(x - 3, 5);"
                              "for (; i < min(x + 4, w - 9); i++) {"
                              "if (in[i + ty] % 8 == 0) break; if (in[i] & 1) continue; sum += i; }"
                              "sum = 1000 * sum + i;"));
    expect_same_as_cpu(KERNEL("uint first = x - 5u + (y & 1) * 0x80000000u, i;"
                              "for (i = first; i < min(first + 4, ~(uint)ty); i++) sum += i * i;"
                              "for (int n = max((int)first, ty); n < (int)(first + 3); n++) sum++;"
                              "sum ^= i;"));
}

Test(coarsening, applies_each_kind_of_atomic_without_its_result)
{
    expect_same_as_cpu(
        KERNEL("global int *ints = (global int *)out; global long *longs = (global long *)out + 8;"
               "int v = in[y * 8 + tx]; long big = v * 0x10001L; if (y > 3) return;"
               "atomic_sub(ints, v); atomic_xor(ints + 1, v); atomic_or(ints + 2, v & 0x1234);"
               "atomic_min(ints + 3, v); atomic_max(ints + 4, v); atomic_max(out + 5, v);"
               "atom_sub(longs, big); atom_xor(longs + 1, big); atom_min(longs + 2, big);"
               "atom_max(longs + 3, big); atom_max((global ulong *)longs + 4, big); return;"));
}
