/* How the mode is chosen, and what becomes of a fault. */
#include "check/rig.h"
#include "support/recording.h"

#include <criterion/redirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OVERRUN "out[i + n] = i + 1;"
#define MESSAGE FAULT("k.cl:1", 63, "write of 4 bytes at offset 256 of `out`, which has 256")

CL_SUITE(reports);

Test(reports, the_queue_goes_on_as_after_a_cancel)
{
    cl_kernel kernel = checked_kernel("", OVERRUN, "");
    cl_event wrong = enqueue_with(kernel, 1), waiting;
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &wrong, &waiting));
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL));
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
    cl_event right = enqueue_with(kernel, 0);

    int values[ITEMS];
    read_buffer(out, values, sizeof values);
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(values[ITEMS - 1], ITEMS);
    expect_text(wrong, MESSAGE);
    expect_text(right, "");
    cr_assert_eq(status_of(KEEP(waiting)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(CL_INFO(char, clGetEventInfo, waiting, CL_EVENT_FAULT_TEXT_EXT), '\0');
}

Test(reports, a_replay_ends_with_the_fault_of_its_launch)
{
    cl_kernel kernel = checked_kernel("", OVERRUN, "");
    CL_OK(clSetKernelArg(kernel, 4, sizeof(int), &(int){0}));
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    record_launch(buffer, kernel, ITEMS, GROUP);
    cl_mutable_command_khr second = record_launch(buffer, kernel, ITEMS, GROUP);
    finalize(buffer);
    for (int round = 0; round < 4; round++) {
        update_argument(buffer, second, 4, (struct argument)ARG(round % 2));
        expect_text(replay(buffer, NULL, NULL), round % 2 ? MESSAGE : "");
    }
}

static cl_kernel from_binary_of(cl_program original, const char *options)
{
    size_t size = CL_INFO(size_t, clGetProgramInfo, original, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = malloc(size);
    CL_OK(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program program = KEEP(CL_MAKE(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size,
                                      (const unsigned char **)&binary, NULL));
    free(binary);
    CL_OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return with_arguments(make_kernel(program, "k"));
}

/* Its `out` has room after it, so that only a check tells the overrun. */
static const char *outcome_with_room(cl_kernel kernel)
{
    cl_mem part =
        KEEP(CL_MAKE(clCreateSubBuffer, make_buffer(2 * ITEMS * sizeof(int), NULL), 0,
                     CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, ITEMS * sizeof(int)}));
    SET_ARGS(kernel, ARG(part));
    return outcome_of(enqueue_with(kernel, 1));
}

Test(reports, a_binary_has_its_lines_and_no_code_of_the_other_mode)
{
    cl_program unchecked = build_program(source_of("", OVERRUN), "");
    cr_assert_str_eq(outcome_with_room(from_binary_of(unchecked, "-baton-check")), MESSAGE);
    cr_assert_str_empty(outcome_with_room(from_binary_of(unchecked, "")));
}

Test(reports, the_option_of_a_compilation_lasts_through_linking)
{
    const char *source = source_of("", OVERRUN);
    cl_program object = KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL));
    CL_OK(clCompileProgram(object, 0, NULL, "-baton-check=bounds", 0, NULL, NULL, NULL, NULL));
    cl_program linked =
        KEEP(CL_MAKE(clLinkProgram, cl.context, 0, NULL, "", 1, &object, NULL, NULL));
    cr_assert_str_eq(outcome_with_room(from_binary_of(linked, "")), MESSAGE);
}

static void CL_CALLBACK hear(const char *message, BT_UNUSED const void *details,
                             BT_UNUSED size_t size, void *heard)
{
    strcat(strcat(heard, message), "\n");
}

static const char *heard_of_overrun(const char *options)
{
    static char heard[1024];
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, 1, &cl.device, hear, heard));
    cl.queue = make_queue(0);
    enqueue_with(with_arguments(build_kernel(source_of("", OVERRUN), options)), 1);
    CL_OK(clFinish(cl.queue));
    return heard;
}

static void open_with_variable(void)
{
    setenv("BATON_CHECK", "1", true);
    cr_redirect_stderr();
    open_device();
}

TestSuite(variable, .init = open_with_variable, .fini = close_device, .timeout = 60);

Test(variable, checks_any_program_and_tells_standard_error)
{
    cr_assert_str_eq(heard_of_overrun(""), MESSAGE "\n");
    cr_assert_stderr_eq_str(MESSAGE "\n");
}

Test(reports, the_option_tells_only_the_callback, .init = cr_redirect_stderr)
{
    cr_assert_str_eq(heard_of_overrun("-w -baton-check "), MESSAGE "\n");
    cr_assert_stderr_eq_str("");
}
