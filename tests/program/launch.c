/* Ranges, work-group sizes, and the variants of a kernel's code that launches switch between. */
#include "program/helpers.h"
#include "support/recording.h"

#include "util/file.h"

#include <CL/cl_ext_sched.h>
#include <stdlib.h>
#include <time.h>

CL_SUITE(launch);

/* Counts the visits to each point of a range, with OBSERVE added. */
static const char visit[] = SOURCE(
    kernel void k(global int *visits) {
        size_t index = 0;
        for (int i = 2; i >= 0; i--)
            index = index * get_global_size(i) + get_global_id(i) - get_global_offset(i);
        visits[index] += 1 + (OBSERVE);
    }
);

static cl_int enqueue(cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                      const size_t *global, const size_t *local)
{
    return clEnqueueNDRangeKernel(cl.queue, kernel, dimensions, offset, global, local, 0, NULL,
                                  NULL);
}

static void expect_one_visit_each(cl_kernel kernel, const size_t offset[3], const size_t global[3],
                                  const size_t *local)
{
    size_t count = global[0] * global[1] * global[2], size = (count + 64) * sizeof(int);
    int *visits = make_shared(size);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, visits));
    CL_OK(enqueue(kernel, 3, offset, global, local));
    CL_OK(clFinish(cl.queue));
    for (size_t i = 0; i < count + 64; i++)
        if (visits[i] != (i < count))
            cr_assert_fail("%d at %zu of %zu x %zu x %zu", visits[i], i, global[0], global[1],
                           global[2]);
}

static void expect_random_ranges_covered(cl_kernel kernel)
{
    uint64_t seed = 1;
    for (int i = 0; i < 150; i++) {
        size_t global[] = {1 + next_random(&seed) % (i % 3 ? 70 : 9000), 1 + next_random(&seed) % 9,
                           1 + next_random(&seed) % 3};
        size_t offset[] = {i % 2 ? 0 : next_random(&seed) >> 8, i, 0};
        expect_one_visit_each(kernel, offset, global, NULL);
    }
}

Test(launch, a_chosen_size_covers_any_range_once)
{
    expect_random_ranges_covered(build_kernel(visit, "-DOBSERVE=0"));
}

Test(launch, a_chosen_size_divides_the_range_for_a_kernel_that_could_tell)
{
    expect_random_ranges_covered(
        build_kernel(visit, "-DOBSERVE=get_local_size(0)*get_num_groups(0)-get_global_size(0)"));
}

Test(launch, narrow_groups_cover_their_range_and_are_what_progress_counts)
{
    cl_kernel kernel = build_kernel(visit, "-DOBSERVE=0");
    size_t global[] = {1000, 96, 3}, locals[][3] = {{1, 1, 1}, {8, 8, 1}, {40, 8, 3}};
    for (size_t i = 0; i < BT_COUNT(locals); i++) {
        const size_t *local = locals[i], items = global[0] * global[1] * global[2];
        expect_one_visit_each(kernel, (size_t[]){3, 2, 1}, global, local);

        cl_event done;
        cl_ulong progress[2];
        SET_ARGS(kernel, ARG(make_buffer(items * sizeof(int), NULL)));
        CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 3, NULL, global, local, 0, NULL, &done));
        CL_OK(clFinish(cl.queue));
        CL_OK(clGetEventInfo(KEEP(done), CL_EVENT_PROGRESS_EXT, sizeof progress, progress, NULL));
        cr_assert_eq(progress[0], items / (local[0] * local[1] * local[2]));
        cr_assert_eq(progress[1], progress[0]);
    }
}

Test(launch, short_groups_need_opencl_c_3_and_no_promise_of_uniformity)
{
    size_t global[] = {37, 5, 3}, local[] = {16, 2, 2};
    expect_one_visit_each(build_kernel(visit, "-DOBSERVE=0 -cl-std=CL3.0"), NULL, global, local);

    const char *uniform[] = {"-DOBSERVE=0",
                             "-DOBSERVE=0 -cl-std=CL3.0 -cl-uniform-work-group-size"};
    for (size_t i = 0; i < BT_COUNT(uniform); i++) {
        cl_kernel kernel = build_kernel(visit, uniform[i]);
        CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
        CL_FAILS(enqueue(kernel, 3, NULL, global, local), CL_INVALID_WORK_GROUP_SIZE);
    }
}

Test(launch, bad_ranges_are_refused_and_empty_ones_run_nothing)
{
    cl_kernel kernel = build_kernel(visit, "-DOBSERVE=0");
    CL_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    size_t large[] = {1 << 20, 1 << 20, 1}, huge[] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};

    CL_FAILS(enqueue(kernel, 0, NULL, large, NULL), CL_INVALID_WORK_DIMENSION);
    CL_FAILS(enqueue(kernel, 4, NULL, large, NULL), CL_INVALID_WORK_DIMENSION);
    CL_FAILS(enqueue(kernel, 1, huge, large, NULL), CL_INVALID_GLOBAL_OFFSET);
    CL_FAILS(enqueue(kernel, 3, NULL, huge, NULL), CL_INVALID_GLOBAL_WORK_SIZE);
    CL_FAILS(enqueue(kernel, 1, NULL, large, large), CL_INVALID_WORK_ITEM_SIZE);
    CL_FAILS(enqueue(kernel, 2, NULL, large, (size_t[]){128, 128}), CL_INVALID_WORK_GROUP_SIZE);
    CL_FAILS(enqueue(kernel, 1, NULL, large, (size_t[]){0}), CL_INVALID_WORK_GROUP_SIZE);

    CL_OK(enqueue(kernel, 2, NULL, (size_t[]){8, 0}, NULL));
    cl_event done;
    cl_ulong progress[2];
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, NULL, NULL, 0, NULL, &done));
    CL_OK(clFinish(cl.queue));
    CL_OK(clGetEventInfo(KEEP(done), CL_EVENT_PROGRESS_EXT, sizeof progress, progress, NULL));
    cr_assert(progress[0] == 0 && progress[1] == 0);
}

#define SIZE_KERNEL "kernel void k(global int *out) { *out = get_enqueued_local_size(0); }"

static int local_size_seen(cl_kernel kernel, size_t global)
{
    int *seen = make_shared(sizeof *seen);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, seen));
    launch(kernel, global, 0);
    return *seen;
}

Test(launch, a_required_size_is_used_and_enforced)
{
    cl_kernel kernel =
        build_kernel("__attribute__((reqd_work_group_size(6, 1, 1)))" SIZE_KERNEL, "-cl-std=CL3.0");
    cr_assert_eq(local_size_seen(kernel, 60), 6);
    CL_FAILS(enqueue(kernel, 1, NULL, (size_t[]){60}, (size_t[]){5}), CL_INVALID_WORK_GROUP_SIZE);
}

Test(launch, the_suggested_size_is_the_one_chosen)
{
    cl_int (*suggest)(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,
                      size_t *) =
        clGetExtensionFunctionAddressForPlatform(cl.platform,
                                                 "clGetKernelSuggestedLocalWorkSizeKHR");
    cl_kernel kernel = build_kernel(SIZE_KERNEL, "-cl-std=CL3.0");
    for (size_t global = 1, suggested; global < 1000000; global = global * 3 + 1) {
        int seen = local_size_seen(kernel, global);
        CL_OK(suggest(cl.queue, kernel, 1, NULL, &global, &suggested));
        cr_assert_eq(seen, (int)suggested);
    }
}

Test(launch, a_local_argument_may_be_empty)
{
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(global int *out, local int *a, local int *b, int uses_b) {
            if (uses_b)
                *out = *b = 7;
            else
                ++*out;
        }
    ), "");
    int result;
    cl_mem out = make_buffer(sizeof result, NULL);
    SET_ARGS(kernel, ARG(out), LOCAL_ARG(0), LOCAL_ARG(sizeof result), ARG(1));
    launch(kernel, 1, 0);
    SET_ARGS(kernel, ARG(out), LOCAL_ARG(0), LOCAL_ARG(0), ARG(0));
    launch(kernel, 1, 0);
    read_buffer(out, &result, sizeof result);
    cr_assert_eq(result, 8);
}

Test(launch, local_memory_is_apart_aligned_and_limited)
{
    static const char source[] = SOURCE(
        kernel void k(global int *out, local char *a, local long16 *b) {
            local int own[4];
            own[*out] = 100;
            *b = 20;
            a[2] = 3;
            barrier(CLK_LOCAL_MEM_FENCE);
            *out = own[0] + b->s0 + a[2] + (size_t)b % 128;
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    int result;
    cl_mem out = make_buffer(sizeof result, NULL);
    size_t limit = CL_INFO(cl_ulong, clGetDeviceInfo, cl.device, CL_DEVICE_LOCAL_MEM_SIZE);
    SET_ARGS(kernel, ARG(out), LOCAL_ARG(3), LOCAL_ARG(limit - 3 - 16));
    launch(kernel, 1, 0);
    read_buffer(out, &result, sizeof result);
    cr_assert_eq(result, 123);

    SET_ARGS(kernel, ARG(out), LOCAL_ARG(4));
    CL_FAILS(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    SET_ARGS(kernel, ARG(out), LOCAL_ARG(SIZE_MAX));
    CL_FAILS(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
}

/* Each variant of a kernel's code is a shared object, which has one executable mapping. */
static int loaded_objects(void)
{
    struct bt_buffer maps = {0};
    cr_assert(bt_read_file("/proc/self/maps", 1 << 24, &maps));
    int count = 0;
    for (const char *at = maps.data; (at = strstr(at + 1, " r-xp "));)
        count++;
    bt_buffer_free(&maps);
    return count;
}

enum { ITEMS = 1 << 14 };

/* Launches `kernel` until specialised code has been loaded for it. A small launch brings general
 * code. */
static void make_hot(cl_kernel kernel, size_t items)
{
    launch(kernel, 64, 64);
    /* A GPU's code cannot be seen to arrive, so it gets a second or two. */
    time_t until = time(NULL) + 2;
    for (int before = loaded_objects();
         is_on_gpu() ? time(NULL) < until : loaded_objects() == before;)
        for (int i = 0; i < (is_on_gpu() ? 1 : 50); i++)
            launch(kernel, items, 64);
}

static int first_int(cl_mem buffer)
{
    int value;
    read_buffer(buffer, &value, sizeof value);
    return value;
}

Test(launch, replays_bring_specialised_code_too)
{
    ONLY_ON_CPU("its code can be seen to arrive");
    cl_kernel kernel = build_kernel("kernel void k(global int *p) { p[get_global_id(0)]++; }", "");
    cl_mem values = make_buffer(256 * sizeof(int), NULL);
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    SET_ARGS(kernel, ARG(values));
    for (int i = 0; i < 100; i++)
        record_launch(buffer, kernel, 256, 64);
    finalize(buffer);
    launch(kernel, 256, 64);

    int replays = 0;
    for (int before = loaded_objects(), more = 5; more > 0; more -= loaded_objects() > before) {
        replay(buffer, NULL, NULL);
        cr_assert_eq(first_int(values), 1 + 100 * ++replays);
    }
}

Test(launch, specialised_code_is_used_only_where_its_assumptions_hold)
{
    static const char source[] = SOURCE(
        kernel void k(global int *a, global int *b) {
            size_t i = get_global_id(0) - get_global_offset(0);
            a[i] = 1;
            b[i] = 2;
            a[i] += get_local_size(0) + (get_global_id(0) >> 31) * 1000;
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    cl_mem a = make_buffer(ITEMS * sizeof(int), NULL), b = make_buffer(ITEMS * sizeof(int), NULL);
    SET_ARGS(kernel, ARG(a), ARG(b));
    make_hot(kernel, ITEMS);
    launch(kernel, ITEMS, 64);
    cr_assert_eq(first_int(a), 65);
    launch(kernel, ITEMS, 32);
    cr_assert_eq(first_int(a), 33);
    CL_OK(enqueue(kernel, 1, (size_t[]){1ul << 32}, (size_t[]){ITEMS}, (size_t[]){64}));
    cr_assert_eq(first_int(a), 2065);

    cl_buffer_region whole = {0, ITEMS * sizeof(int)};
    cl_mem view = KEEP(CL_MAKE(clCreateSubBuffer, a, 0, CL_BUFFER_CREATE_TYPE_REGION, &whole));
    SET_ARGS(kernel, ARG(a), ARG(view));
    launch(kernel, ITEMS, 64);
    cr_assert_eq(first_int(a), 66);
}

Test(launch, the_code_for_a_large_first_launch_does_not_serve_other_shapes)
{
    cl_mem out = make_buffer(ITEMS * sizeof(int), NULL);
    cl_kernel kernel = build_kernel(
        "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }", "");
    SET_ARGS(kernel, ARG(out));
    launch(kernel, ITEMS, 64);
    cr_assert_eq(first_int(out), 64);
    launch(kernel, ITEMS, 16);
    launch(kernel, ITEMS, 32);
    cr_assert_eq(first_int(out), 32);
    launch(kernel, ITEMS, 64);
    cr_assert_eq(first_int(out), 64);
}

Test(launch, specialised_code_for_full_groups_is_not_used_for_short_ones)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *out) { out[get_global_size(0) - 1 - "
                                    "get_global_id(0)] = get_local_size(0); }",
                                    "-cl-std=CL3.0");
    cl_mem out = make_buffer(ITEMS * sizeof(int), NULL);
    SET_ARGS(kernel, ARG(out));
    make_hot(kernel, ITEMS);
    launch(kernel, ITEMS - 1, 64);
    cr_assert_eq(first_int(out), 63);

    make_hot(kernel, ITEMS - 1);
    launch(kernel, ITEMS - 40, 64);
    cr_assert_eq(first_int(out), 24);
}

Test(launch, specialised_code_allows_for_pointers_kept_in_memory)
{
    ONLY_ON_CPU("its copy of a buffer is not at the host's address");
    static int values[ITEMS];
    int *address = values;
    static const char source[] = SOURCE(
        kernel void k(global int *a, global ulong *address) {
            size_t i = get_global_id(0);
            a[i] = 1;
            ((global int *)*address)[i] = 2;
            a[i] += 10;
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    cl_mem a =
        KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof values, values));
    cl_mem holder = make_buffer(sizeof address, &address);
    SET_ARGS(kernel, ARG(a), ARG(holder));
    make_hot(kernel, ITEMS);
    launch(kernel, ITEMS, 64);
    cr_assert_eq(first_int(a), 12);
}

Test(launch, code_follows_the_image_formats_and_samplers_in_use)
{
    static const char source[] = SOURCE(
        kernel void k(global int *out, image2d_t image, sampler_t sampler) { *out = read_imageui(image, sampler, (int2)(-1, 0)).x;
        }
    );
    cl_kernel kernel = build_kernel(source, "");
    cl_uint pixel = 0x01020304;
    const cl_channel_type types[] = {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32};
    const int values[] = {0x04, 0x0304, 0x01020304};
    cl_mem out = make_buffer(sizeof(int), NULL);
    for (int i = 0; i < 12; i++) {
        cl_image_format format = {CL_R, types[i % 3]};
        cl_mem image = KEEP(
            CL_MAKE(clCreateImage2D, cl.context, CL_MEM_COPY_HOST_PTR, &format, 1, 1, 0, &pixel));
        cl_sampler sampler =
            CL_MAKE(clCreateSampler, cl.context, false,
                    i % 2 ? CL_ADDRESS_CLAMP : CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
        SET_ARGS(kernel, ARG(out), ARG(image), ARG(sampler));
        KEEP(sampler);
        launch(kernel, 1, 0);
        cr_assert_eq(first_int(out), i % 2 ? 0 : values[i % 3]);
    }
}

Test(launch, code_is_unloaded_with_its_program)
{
    NOT_ON_GPU("its code is no shared object");
    cr_assert_eq(evaluate("", "1", ""), 1);
    int before = loaded_objects();
    const char *source = "kernel void k(global int *out) { *out = 2; }";
    cl_program program = CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(result_of(program), 2);
    cr_assert_eq(loaded_objects(), before + 1);
    CL_OK(clReleaseProgram(program));
    AWAIT(loaded_objects() == before);
}
