/* Recording and updating command buffers. tests/sched has how replays run and cancel. */
#include "support/recording.h"

#include <string.h>

CL_SUITE(command_buffer);

static cl_kernel make_adder(void)
{
    return build_kernel("kernel void k(global int *p, int n) { p[get_global_id(0)] += n; }", "");
}

static cl_command_buffer_state_khr state_of(cl_command_buffer_khr buffer)
{
    return CL_INFO(cl_uint, EXTENSION(clGetCommandBufferInfoKHR), buffer,
                   CL_COMMAND_BUFFER_STATE_KHR);
}

#define ASSERT_INTS(memory, ...)                                                                   \
    do {                                                                                           \
        int expected[] = {__VA_ARGS__}, found[BT_COUNT(expected)];                                 \
        read_buffer(memory, found, sizeof found);                                                  \
        cr_assert_arr_eq(found, expected, sizeof found);                                           \
    } while (0)

Test(command_buffer, every_kind_of_transfer_is_replayed_in_order)
{
    const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE1D, .image_width = 4};
    const size_t zero[3] = {0}, one[3] = {1}, two[3] = {2, 1, 1}, four[3] = {4, 1, 1};
    cl_mem images[2], bytes = make_buffer(16, NULL);
    for (int i = 0; i < 2; i++)
        images[i] = KEEP(CL_MAKE(clCreateImage, cl.context, 0, &format, &desc, NULL));
    char text[17] = "", *shared = make_shared(4);
    cl_mem over_shared = KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 4, shared));

    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    CL_OK(RECORD(clCommandSVMMemFillKHR, buffer, shared, "ab", 2, 4));
    CL_OK(RECORD(clCommandFillBufferKHR, buffer, bytes, "-", 1, 0, 16));
    CL_OK(RECORD(clCommandFillImageKHR, buffer, images[1], (cl_uint[4]){'x'}, zero, four));
    CL_OK(RECORD(clCommandCopyBufferToImageKHR, buffer, over_shared, images[0], 0, zero, four));
    CL_OK(RECORD(clCommandCopyImageKHR, buffer, images[0], images[1], one, one, two));
    CL_OK(RECORD(clCommandCopyImageToBufferKHR, buffer, images[1], bytes, zero, four, 1));
    CL_OK(RECORD(clCommandCopyBufferKHR, buffer, bytes, bytes, 0, 0, 0));
    CL_OK(RECORD(clCommandCopyBufferRectKHR, buffer, bytes, bytes, one, (size_t[3]){8},
                 (size_t[]){2, 2, 1}, 2, 8, 4, 8));
    CL_OK(RECORD(clCommandCopyBufferKHR, buffer, bytes, over_shared, 7, 0, 3));
    CL_OK(RECORD(clCommandSVMMemcpyKHR, buffer, text, shared, 4));
    CL_OK(RECORD(clCommandSVMMemFillKHR, buffer, text + 3, "!", 1, 1));
    finalize(buffer);
    cr_assert_str_empty(text);

    cl_event event = replay(buffer, NULL, NULL);
    CL_OK(clWaitForEvents(1, &event));
    cr_assert_str_eq(text, "-xb!");
    read_buffer(bytes, text, 16);
    cr_assert_str_eq(text, "-xbax---xb--ax--");
}

/* Each transfer is several grains, with a short last one, and shares its stage with others. */
Test(command_buffer, large_commands_side_by_side_each_do_all_their_work)
{
    enum { WORDS = 100001, BYTES = WORDS * sizeof(int), ITEMS = 1000 };
    static int found[2 * WORDS];
    cl_mem filled = make_buffer(BYTES, NULL), result = make_buffer(sizeof found, NULL);
    cl_kernel kernel = make_adder();
    SET_ARGS(kernel, ARG(result), ARG(1));
    cl_command_buffer_khr buffer =
        make_command_buffer(make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    CL_OK(RECORD(clCommandFillBufferKHR, buffer, filled, &(int){7}, sizeof(int), 0, BYTES));
    CL_OK(RECORD(clCommandFillBufferKHR, buffer, result, &(int){5}, sizeof(int), 0, BYTES));
    CL_OK(EXTENSION(clCommandBarrierWithWaitListKHR)(buffer, NULL, NULL, 0, NULL, NULL, NULL));
    record_launch(buffer, kernel, ITEMS, 10);
    CL_OK(RECORD(clCommandCopyBufferKHR, buffer, filled, result, 0, BYTES, BYTES - sizeof(int)));
    finalize(buffer);
    replay(buffer, cl.queue, NULL);

    read_buffer(result, found, sizeof found);
    for (int i = 0; i < 2 * WORDS; i++)
        if (found[i] != (i < ITEMS ? 6 : i < WORDS ? 5 : i < 2 * WORDS - 1 ? 7 : 0))
            cr_assert_fail("word %d is %d", i, found[i]);
}

Test(command_buffer, keeps_what_it_was_given_as_it_was)
{
    cl_mem values = make_buffer(sizeof(int), NULL);
    cl_command_queue queue = CL_MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_kernel kernel = CL_MAKE(clCloneKernel, make_adder());
    cl_command_buffer_khr buffer = CL_MAKE(EXTENSION(clCreateCommandBufferKHR), 1, &queue, NULL);
    for (int n = 1; n <= 100; n *= 10) {
        SET_ARGS(kernel, ARG(values), ARG(n));
        record_launch(buffer, kernel, n != 10, 0);
    }
    CL_OK(clReleaseKernel(kernel));
    CL_OK(clReleaseCommandQueue(queue));
    finalize(buffer);

    cl_event blocker = make_user_event(), event = replay(buffer, NULL, blocker);
    CL_OK(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clWaitForEvents(1, &event));
    ASSERT_INTS(values, 101);
}

Test(command_buffer, an_update_reaches_only_later_replays)
{
    cl_mem values = make_buffer(sizeof(int[4]), NULL);
    cl_kernel kernel = make_adder();
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    SET_ARGS(kernel, ARG(values));
    cl_mutable_command_khr command = record_launch(buffer, kernel, 1, 1);
    finalize(buffer);
    cr_assert_eq(state_of(buffer), CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
    CL_FAILS(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, NULL),
             CL_INVALID_OPERATION);
    update_argument(buffer, command, 1, (struct argument)ARG(1));
    cr_assert_eq(state_of(buffer), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);

    cl_event blocker = make_user_event();
    replay(buffer, NULL, blocker);
    update_argument(buffer, command, 1, (struct argument)ARG(10));
    CL_OK(update(buffer,
                 &(cl_mutable_dispatch_config_khr){command, .global_work_offset = &(size_t){1},
                                                   .global_work_size = &(size_t){2}}));
    replay(buffer, NULL, NULL);
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    ASSERT_INTS(values, 1, 10, 10, 0);
    cr_assert_eq(CL_INFO(size_t, EXTENSION(clGetMutableCommandInfoKHR), command,
                         CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR),
                 2);
}

Test(command_buffer, an_update_with_an_error_changes_nothing)
{
    cl_mem values = make_buffer(sizeof(int[2]), NULL);
    cl_kernel kernel = make_adder();
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    SET_ARGS(kernel, ARG(values), ARG(1));
    cl_mutable_command_khr command = record_launch(buffer, kernel, 1, 1);
    cl_mutable_dispatch_config_khr grow = {command, .global_work_size = &(size_t){2}};
    CL_FAILS(update(buffer, &grow), CL_INVALID_OPERATION);
    finalize(buffer);

    const struct {
        cl_mutable_dispatch_config_khr config;
        cl_int error;
    } bad[] = {
        {{record_launch(make_command_buffer(cl.queue), kernel, 1, 1), .num_args = 0},
         CL_INVALID_MUTABLE_COMMAND_KHR},
        {{command, .work_dim = 2}, CL_INVALID_OPERATION},
        {{command, .num_args = 1}, CL_INVALID_VALUE},
        {{command, .local_work_size = &(size_t){0}}, CL_INVALID_WORK_GROUP_SIZE},
        {{command, .num_args = 1, .arg_list = &(cl_mutable_dispatch_arg_khr){1, 1, ""}},
         CL_INVALID_ARG_SIZE},
    };
    for (size_t i = 0; i < BT_COUNT(bad); i++)
        CL_FAILS(EXTENSION(clUpdateMutableCommandsKHR)(buffer, 2, (cl_uint[2]){0},
                                                       (const void *[]){&grow, &bad[i].config}),
                 bad[i].error);
    replay(buffer, NULL, NULL);
    ASSERT_INTS(values, 1, 0);
}

Test(command_buffer, bad_commands_get_their_errors_and_are_not_recorded)
{
    clCommandBarrierWithWaitListKHR_fn barrier = EXTENSION(clCommandBarrierWithWaitListKHR);
    clEnqueueCommandBufferKHR_fn enqueue = EXTENSION(clEnqueueCommandBufferKHR);
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    cl_mem values = make_buffer(sizeof(int), NULL);
    cl_mutable_command_khr handle;
    cl_properties repeated[] = {CL_COMMAND_BUFFER_FLAGS_KHR, 0, CL_COMMAND_BUFFER_FLAGS_KHR, 0, 0};
    CL_MAKE_FAILS(CL_INVALID_VALUE, EXTENSION(clCreateCommandBufferKHR), 1, &cl.queue, repeated);
    CL_FAILS(barrier(NULL, NULL, NULL, 0, NULL, NULL, NULL), CL_INVALID_COMMAND_BUFFER_KHR);
    CL_FAILS(barrier(buffer, cl.queue, NULL, 0, NULL, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
    CL_FAILS(barrier(buffer, NULL, NULL, 0, NULL, NULL, &handle), CL_INVALID_VALUE);
    CL_FAILS(barrier(buffer, NULL, NULL, 1, &(cl_uint){1}, NULL, NULL),
             CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    CL_FAILS(RECORD(clCommandFillBufferKHR, buffer, values, "x", 1, 0, 5), CL_INVALID_VALUE);
    CL_FAILS(enqueue(0, NULL, buffer, 0, NULL, NULL), CL_INVALID_OPERATION);
    finalize(buffer);
    CL_FAILS(RECORD(clCommandFillBufferKHR, buffer, values, "x", 1, 0, 4), CL_INVALID_OPERATION);
    CL_FAILS(enqueue(1, NULL, buffer, 0, NULL, NULL), CL_INVALID_VALUE);
    replay(buffer, NULL, NULL);
    ASSERT_INTS(values, 0);
}
