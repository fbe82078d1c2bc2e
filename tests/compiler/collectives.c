/* The sub-group and work-group functions of extensions, and the clocks. */
#include "compiler/paths.h"

#include "util/cl_arithmetic.h"

CL_SUITE(collectives);

#define WIDTH usual_sub_group_size()

/* Runs `kernel void k(global int *data)` on INPUT(i). */
static const int *run(const char *source, const char *options, size_t items, size_t group)
{
    static int data[1024];
    for (size_t i = 0; i < BT_COUNT(data); i++)
        data[i] = INPUT(i);
    cl_kernel kernel = build_kernel(source, options);
    cl_mem buffer = make_buffer(sizeof data, data);
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, items, group);
    read_buffer(buffer, data, sizeof data);
    return data;
}

Test(collectives, non_uniform_ones_take_in_only_the_lanes_of_their_branch)
{
    enum { GROUP = 75 };
    const char *source = SOURCE(
        kernel void k(global int *data) {
            int id = get_global_id(0), x = data[id];
            global int *out = data + 100 + 5 * id;
            if (x % 3 == 0)
                return;
            out[0] = sub_group_non_uniform_scan_inclusive_add((long)x);
            out[1] = sub_group_non_uniform_scan_exclusive_mul((uchar)x);
            out[2] = sub_group_non_uniform_reduce_max((float)x);
            out[3] = sub_group_clustered_reduce_xor(x, 4);
            out[4] = sub_group_non_uniform_scan_exclusive_logical_and(x % 7);
        }
    );
    const int *data = run(source, "-cl-std=CL3.0", GROUP, GROUP);
    for (int id = 0; id < GROUP; id++) {
        int want[5] = {0, 1, 0, 0, 1}, first = id - id % WIDTH;
        for (int i = first; i < BT_MIN(first + WIDTH, GROUP); i++) {
            int x = INPUT(i);
            if (x % 3 == 0)
                continue;
            want[0] += i <= id ? x : 0;
            want[1] = i < id ? want[1] * x % 256 : want[1];
            want[2] = BT_MAX(want[2], x);
            want[3] ^= i / 4 == id / 4 ? x : 0;
            want[4] &= i >= id || x % 7 != 0;
        }
        if (INPUT(id) % 3 != 0)
            cr_assert_arr_eq(data + 100 + 5 * id, want, sizeof want, "work-item %d", id);
    }
}

Test(collectives, a_work_group_multiplies_and_combines_bits)
{
    enum { GROUP = 21 };
    const char *source = SOURCE(
        kernel void k(global int *data) {
            int id = get_global_id(0), x = data[id];
            global int *out = data + 100 + 4 * id;
            out[0] = work_group_scan_inclusive_mul(x | 1);
            out[1] = work_group_scan_exclusive_and(~(1ul << id));
            out[2] = work_group_reduce_mul(id % 2 ? 2.0f : -1.0f);
            out[3] = work_group_scan_inclusive_logical_xor(x & 4);
        }
    );
    const int *data = run(source, "-cl-std=CL3.0", GROUP, GROUP);
    unsigned product = 1, parity = 0;
    for (int id = 0; id < GROUP; id++) {
        product *= INPUT(id) | 1;
        parity ^= INPUT(id) >> 2 & 1;
        const unsigned want[] = {product, ~0U << id, -1024, parity};
        cr_assert_arr_eq(data + 100 + 4 * id, want, sizeof want, "work-item %d", id);
    }
}

Test(collectives, intels_shuffles_reach_into_a_second_block)
{
    const char *source = SOURCE(
        kernel void k(global uint *data) {
            uint2 block = intel_sub_group_block_read2(data);
            uint delta = get_sub_group_local_id() % 5;
            uint4 out = (uint4)(intel_sub_group_shuffle_down(block.x, block.y, delta),
                                intel_sub_group_shuffle_up(block.x, block.y, delta),
                                convert_uint2(intel_sub_group_shuffle_xor(convert_short2(block), 3)));
            intel_sub_group_block_write4(data + 128, out);
        }
    );
    const int *data = run(source, "", WIDTH, WIDTH);
    for (int i = 0; i < WIDTH; i++) {
        const int want[] = {INPUT(i + i % 5), INPUT(WIDTH + i - i % 5), INPUT(i ^ 3),
                            INPUT(WIDTH + (i ^ 3))};
        for (int row = 0; row < 4; row++)
            cr_assert_eq(data[128 + row * WIDTH + i], want[row], "lane %d, row %d", i, row);
    }
}

Test(collectives, blocks_of_an_image_clamp_when_read_and_are_cut_off_when_written)
{
    enum { COLUMNS = 7, ROWS = 2 };
    cl_uint in[ROWS][COLUMNS], out[ROWS][COLUMNS] = {0};
    fill_random(in, sizeof in, 1);
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc size = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = COLUMNS, .image_height = ROWS};
    cl_mem from =
        KEEP(CL_MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &format, &size, in));
    cl_mem to = KEEP(CL_MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &format, &size, out));
    const char *source = SOURCE(
        kernel void k(read_only image2d_t from, write_only image2d_t to) {
            uint4 block = intel_sub_group_block_read4(from, (int2)(-8, 1));
            intel_sub_group_block_write4(to, (int2)(4, 0), block);
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    SET_ARGS(kernel, ARG(from), ARG(to));
    launch(kernel, WIDTH, WIDTH);
    CL_OK(clEnqueueReadImage(cl.queue, to, true, (size_t[]){0, 0, 0}, (size_t[]){COLUMNS, ROWS, 1},
                             0, 0, out, 0, NULL, NULL));
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            cr_assert_eq(out[y][x], x == 0 ? 0 : in[1][BT_MAX(x - 3, 0)], "at %d, %d", x, y);
}

Test(collectives, with_intels_functions_a_sub_group_is_one_short_row)
{
    int got[4][8];
    const char *source = SOURCE(
        __attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(global int *out) {
            int i = 8 * get_local_id(1) + get_local_id(0);
            out[i] = intel_sub_group_shuffle(i, 2);
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    cl_mem out = make_buffer(sizeof got, NULL);
    SET_ARGS(kernel, ARG(out));
    launch_range(kernel, 2, (size_t[]){8, 4}, (size_t[]){8, 4});
    read_buffer(out, got, sizeof got);
    for (int i = 0; i < 32; i++)
        cr_assert_eq(got[i / 8][i % 8], i / 8 * 8 + 2);
}

Test(collectives, a_program_may_define_an_extensions_function_itself)
{
    const char *source = SOURCE(
        int intel_sub_group_shuffle(int x) { return -x; }
        kernel void k(global int *data) { data[0] = intel_sub_group_shuffle(7); }
    );
    cr_assert_eq(run(source, "", 1, 1)[0], -7);
}

Test(collectives, clocks_advance_for_each_work_item_and_across_barriers)
{
    enum { GROUP = 96 };
    cr_assert_eq(
        CL_INFO(cl_bitfield, clGetDeviceInfo, cl.device, CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR),
        7);
    const char *source = SOURCE(
        kernel void k(global int *data) {
            volatile global ulong *times = (global ulong *)data + 128 + get_global_id(0);
            ulong start = clock_read_work_group(), device = clock_read_device();
            *times = as_ulong(clock_read_hilo_work_group());
            barrier(CLK_GLOBAL_MEM_FENCE);
            data[get_global_id(0)] = start <= *times && *times < clock_read_work_group() &&
                                     device < clock_read_device();
        }
    );
    const int *data = run(source, "-cl-std=CL3.0", GROUP, GROUP);
    for (int id = 0; id < GROUP; id++)
        cr_assert_eq(data[id], 1, "work-item %d", id);
}
