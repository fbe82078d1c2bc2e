/* Which bytes move, and what happens when their way is cut short. */
#include "rig.h"

#include <string.h>

MIGRATION_SUITE(buffers);

enum { SIZE = 64 << 10, PART = SIZE / 4 };

static cl_uchar original[SIZE];

static cl_mem make_random_buffer(void)
{
    fill_random(original, SIZE, 1);
    return make_buffer(SIZE, original);
}

static cl_event add(cl_command_queue queue, cl_mem buffer, cl_uchar amount)
{
    return KEEP(enqueue_add(queue, buffer, amount, 0, NULL));
}

static void add_on(int device, cl_mem buffer, cl_uchar amount)
{
    CL_OK(final_status(add(queues[device], buffer, amount)));
}

/* Each quarter has had its own amount added. */
static void expect_added(int device, cl_mem buffer, const cl_uchar amounts[4])
{
    static cl_uchar bytes[SIZE];
    CL_OK(clEnqueueReadBuffer(queues[device], buffer, CL_TRUE, 0, SIZE, bytes, 0, NULL, NULL));
    for (size_t i = 0; i < SIZE; i++)
        if (bytes[i] != (cl_uchar)(original[i] + amounts[i / PART]))
            cr_assert_fail("byte %zu is wrong on device %d", i, device);
}

#define ALL(amount) ((const cl_uchar[]){amount, amount, amount, amount})

static uint64_t take_copied_bytes(void)
{
    return atomic_exchange(&controls->copied_bytes, 0);
}

/* A launch whose migration has come halfway, and stays there until resume(). */
static cl_event add_until_migrating(int device, cl_mem buffer, cl_uchar amount)
{
    controls->pauses_copies = true;
    cl_event event = add(queues[device], buffer, amount);
    AWAIT(controls->paused_copies);
    return event;
}

static void resume(void)
{
    controls->pauses_copies = false;
}

/* ---- What moves ---- */

Test(buffers, take_no_room_on_a_device_that_has_not_used_them)
{
    cl_mem buffer = make_random_buffer();
    add_on(CPU, buffer, 1);
    expect_added(CPU, buffer, ALL(1));
    cr_assert(controls->allocated_bytes == 0 && controls->copied_bytes == 0);
}

Test(buffers, move_once_for_any_number_of_commands_and_between_devices_through_the_host)
{
    cl_mem buffer = make_random_buffer();
    for (int i = 0; i < 10; i++)
        add(queues[FIRST], buffer, 1);
    CL_OK(clFinish(queues[FIRST]));
    cr_assert_eq(take_copied_bytes(), SIZE);

    add_on(SECOND, buffer, 1);
    cr_assert_eq(take_copied_bytes(), 2 * SIZE);
    expect_added(CPU, buffer, ALL(11));
    expect_added(CPU, buffer, ALL(11));
    cr_assert_eq(take_copied_bytes(), SIZE);
}

Test(buffers, do_not_move_before_they_have_a_value_or_to_be_overwritten)
{
    cl_mem buffer = KEEP(CL_MAKE(clCreateBuffer, cl.context, 0, SIZE, NULL));
    add_on(FIRST, buffer, 1);
    fill_random(original, SIZE, 2);
    write_buffer(buffer, original, SIZE);
    cr_assert_eq(take_copied_bytes(), 0);
    expect_added(FIRST, buffer, ALL(0));
}

Test(buffers, a_read_only_one_stays_current_everywhere)
{
    cl_mem table = KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                SIZE, original));
    cl_kernel kernel = build_kernel("kernel void k(global int *p) {}", "");
    SET_ARGS(kernel, ARG(table));
    for (int round = 0; round < 3 * DEVICES; round++) {
        cl.queue = queues[round % DEVICES];
        launch(kernel, 1, 1);
    }
    cr_assert_eq(take_copied_bytes(), 2 * SIZE);
}

Test(buffers, devices_write_disjoint_sub_buffers_at_once_and_only_those_move)
{
    cl_mem buffer = make_random_buffer();
    cl_event adds[DEVICES];
    for (int i = 0; i < DEVICES; i++)
        adds[i] = add(queues[i], make_sub_buffer(buffer, (size_t)i * PART, PART), 1 + i);
    CL_OK(clWaitForEvents(DEVICES, adds));
    cr_assert_eq(take_copied_bytes(), 2 * PART);
    expect_added(FIRST, buffer, (cl_uchar[]){1, 2, 3, 0});
}

Test(buffers, a_map_brings_its_range_to_the_hosts_pointer_and_takes_writes_back)
{
    static cl_uchar lent[SIZE];
    fill_random(original, SIZE, 3);
    memcpy(lent, original, SIZE);
    cl_mem buffer = KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, SIZE, lent));
    add_on(FIRST, buffer, 1);
    take_copied_bytes();

    cl_uchar *mapped = CL_MAKE(clEnqueueMapBuffer, queues[FIRST], buffer, CL_TRUE, CL_MAP_WRITE,
                               PART, PART, 0, NULL, NULL);
    cr_assert(mapped == lent + PART && take_copied_bytes() == PART);
    for (size_t i = 0; i < PART; i++)
        mapped[i] += 5;
    CL_OK(clEnqueueUnmapMemObject(queues[FIRST], buffer, mapped, 0, NULL, NULL));
    add_on(FIRST, buffer, 1);
    cr_assert_eq(take_copied_bytes(), PART);
    expect_added(SECOND, buffer, (cl_uchar[]){2, 7, 2, 2});
}

Test(buffers, writes_to_a_mapping_count_though_a_kernel_used_the_rest_meanwhile)
{
    cl_mem buffer = make_random_buffer();
    cl_uchar *mapped = CL_MAKE(clEnqueueMapBuffer, queues[FIRST], buffer, CL_TRUE, CL_MAP_WRITE,
                               PART, PART, 0, NULL, NULL);
    cl_kernel kernel =
        build_kernel("kernel void k(global uchar *p) { p[get_global_id(0)]++; }", "");
    SET_ARGS(kernel, ARG(buffer));
    cl.queue = queues[FIRST];
    launch(kernel, PART, 0);
    for (size_t i = 0; i < PART; i++)
        mapped[i] += 5;
    CL_OK(clEnqueueUnmapMemObject(queues[FIRST], buffer, mapped, 0, NULL, NULL));
    expect_added(FIRST, buffer, (cl_uchar[]){1, 5, 0, 0});
}

Test(buffers, the_migrate_command_moves_them_ahead_of_their_use)
{
    cl_mem buffer = make_random_buffer();
    CL_OK(clEnqueueMigrateMemObjects(queues[FIRST], 1, &buffer, 0, 0, NULL, NULL));
    CL_OK(clFinish(queues[FIRST]));
    cr_assert_eq(take_copied_bytes(), SIZE);
    add_on(FIRST, buffer, 1);
    cr_assert_eq(take_copied_bytes(), 0);

    CL_OK(clEnqueueMigrateMemObjects(queues[FIRST], 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL,
                                     NULL));
    CL_OK(clFinish(queues[FIRST]));
    cr_assert_eq(take_copied_bytes(), SIZE);
    expect_added(CPU, buffer, ALL(1));
    cr_assert_eq(take_copied_bytes(), 0);
}

Test(buffers, commands_that_have_their_bytes_are_handed_over_before_those_ahead_have_ended)
{
    static cl_uchar ignored[SIZE];
    cl_mem buffer = make_random_buffer();
    add_on(FIRST, buffer, 1);
    controls->pauses_copies = true;
    CL_OK(clEnqueueReadBuffer(queues[FIRST], buffer, CL_FALSE, 0, SIZE, ignored, 0, NULL, NULL));
    add(queues[FIRST], buffer, 1);
    cl_event last = add(queues[FIRST], buffer, 1);
    AWAIT(controls->paused_copies && controls->queued_commands == 2);

    CL_OK(clCancelEvent(last));
    CL_FAILS(status_of(last), CL_CANCELLED_EXT);
    resume();
    expect_added(FIRST, buffer, ALL(2));
}

/* ---- Cancels and failures ---- */

Test(buffers, a_cancel_in_mid_migration_is_immediate_and_loses_nothing)
{
    cl_mem buffer = make_random_buffer();
    for (int device = FIRST; device <= DEVICES; device++) {
        cl_event cancelled = add_until_migrating(device % DEVICES, buffer, 100), settled;
        CL_OK(clCancelEvent(cancelled));
        CL_FAILS(status_of(cancelled), CL_CANCELLED_EXT);

        /* The runtime is still reading or writing the buffer for it. */
        CL_OK(clEnqueueMarkerWithWaitList(queues[device % DEVICES], 0, NULL, &settled));
        CL_FAILS(status_of(KEEP(settled)), CL_SUBMITTED);
        resume();
        add_on(device % DEVICES, buffer, 1);
    }
    for (int device = 0; device < DEVICES; device++)
        expect_added(device, buffer, ALL(DEVICES));
}

Test(buffers, a_cancel_spares_a_command_that_needs_the_same_migration)
{
    cl_mem buffer = make_random_buffer();
    cl_event cancelled = add_until_migrating(FIRST, buffer, 100);
    cl_event other = add(make_queue_on(FIRST), buffer, 1);
    CL_OK(clCancelCommandQueue(queues[FIRST]));
    resume();
    CL_OK(final_status(other));
    CL_FAILS(status_of(cancelled), CL_CANCELLED_EXT);
    cr_assert_eq(take_copied_bytes(), SIZE);
    expect_added(CPU, buffer, ALL(1));
}

Test(buffers, a_write_waits_for_a_migration_that_a_cancelled_command_left)
{
    cl_mem buffer = make_random_buffer();
    CL_OK(clCancelEvent(add_until_migrating(FIRST, buffer, 100)));
    cl_event on_host = add(queues[CPU], buffer, 1);
    CL_FAILS(clWaitForAnyEvent(1, &on_host, 20000000, NULL), CL_TIMEOUT_EXT);
    resume();
    CL_OK(final_status(on_host));
    expect_added(FIRST, buffer, ALL(1));
}

Test(buffers, a_cancelled_map_and_its_unmap_change_nothing)
{
    cl_mem buffer = make_random_buffer();
    static const cl_map_flags flags[] = {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION};
    for (size_t i = 0; i < BT_COUNT(flags); i++) {
        add_on(FIRST, buffer, 1);
        cl_event never = make_user_event(), map;
        void *mapped = CL_MAKE(clEnqueueMapBuffer, queues[FIRST], buffer, CL_FALSE, flags[i], 0,
                               SIZE, 1, &never, &map);
        CL_OK(clCancelEvent(KEEP(map)));
        CL_OK(clEnqueueUnmapMemObject(queues[FIRST], buffer, mapped, 0, NULL, NULL));
        expect_added(FIRST, buffer, ALL(i + 1));
    }
}

Test(buffers, one_may_be_released_in_mid_migration)
{
    cl_mem buffer = CL_MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, SIZE, original);
    CL_OK(clCancelEvent(add_until_migrating(FIRST, buffer, 1)));
    CL_OK(clReleaseMemObject(buffer));
    cr_assert_geq(controls->allocated_bytes, SIZE);
    resume();
    CL_OK(clFinish(queues[FIRST]));
    cr_assert_eq(controls->allocated_bytes, 0);
}

Test(buffers, a_write_that_is_cut_short_spares_the_bytes_around_it)
{
    static cl_uchar other[PART];
    cl_mem buffer = make_random_buffer();
    add_on(FIRST, buffer, 1);
    controls->pauses_copies = true;
    cl_event write;
    CL_OK(
        clEnqueueWriteBuffer(queues[FIRST], buffer, CL_FALSE, PART, PART, other, 0, NULL, &write));
    AWAIT(controls->paused_copies);
    CL_OK(clCancelEvent(KEEP(write)));
    CL_FAILS(final_status(write), CL_CANCELLED_EXT);
    resume();

    CL_OK(clEnqueueWriteBuffer(queues[CPU], buffer, CL_TRUE, PART, PART, original + PART, 0, NULL,
                               NULL));
    expect_added(SECOND, buffer, (cl_uchar[]){1, 0, 1, 1});
}

Test(buffers, a_failed_migration_fails_only_the_command_that_began_it)
{
    cl_mem buffer = make_random_buffer();
    controls->copies_to_fail = 1;
    cl_event failed = add_until_migrating(FIRST, buffer, 100);
    cl_event other = add(make_queue_on(FIRST), buffer, 1);
    resume();
    CL_FAILS(final_status(failed), CL_OUT_OF_RESOURCES);
    CL_OK(final_status(other));
    expect_added(CPU, buffer, ALL(1));
}

Test(buffers, a_full_device_refuses_the_enqueue_and_recovers)
{
    cl_mem buffer = make_random_buffer();
    controls->is_full = true;
    CL_FAILS(clEnqueueFillBuffer(queues[FIRST], buffer, "", 1, 0, SIZE, 0, NULL, NULL),
             CL_MEM_OBJECT_ALLOCATION_FAILURE);
    add_on(CPU, buffer, 1);
    controls->is_full = false;
    expect_added(FIRST, buffer, ALL(1));
}
