/* Whatever a program does over and over leaves nothing behind. */
#include "faults/heap.h"
#include "support/support.h"
#include "util/file.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

CL_SUITE(repetition);

static long mapping_count(void)
{
    struct bt_buffer maps = {0};
    cr_assert(bt_read_file("/proc/self/maps", 1 << 26, &maps));
    long lines = 0;
    for (size_t i = 0; i < maps.size; i++)
        lines += maps.data[i] == '\n';
    bt_buffer_free(&maps);
    return lines;
}

static long descriptor_count(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    long count = 0;
    while (readdir(descriptors))
        count++;
    closedir(descriptors);
    return count;
}

static long possessions(void)
{
    return live_blocks() + mapping_count() + descriptor_count();
}

/* Threads, pools and compilers come to stay, but a leak would add one in each round. */
static void expect_flat(void (*round)(int number), int rounds)
{
    for (int i = 0; i < rounds; i++)
        round(i);
    long before = possessions();
    for (int i = 0; i < rounds; i++)
        round(rounds + i);
    for (int tries = 0; tries < 1000 && possessions() - before >= rounds / 2; tries++)
        usleep(1000);
    cr_assert_lt(possessions() - before, rounds / 2);
}

static void use_a_context(int number)
{
    cl_context context = CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    cl_command_queue queue = CL_MAKE(clCreateCommandQueue, context, cl.device, 0);
    cl_mem buffer = CL_MAKE(clCreateBuffer, context, 0, 4096, NULL);
    int copy = -1;
    CL_OK(clEnqueueFillBuffer(queue, buffer, &number, sizeof number, 0, 4096, 0, NULL, NULL));
    CL_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 64, sizeof copy, &copy, 0, NULL, NULL));
    if (copy != number)
        cr_assert_fail("round %d read %d", number, copy);
    CL_OK(clReleaseContext(context));
    CL_OK(clReleaseCommandQueue(queue));
    CL_OK(clReleaseMemObject(buffer));
}

Test(repetition, of_contexts_queues_and_buffers)
{
    expect_flat(use_a_context, 2000);
}

static cl_event latest;

static void extend_the_chain(int number)
{
    cl_event before = latest;
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &before, &latest));
    CL_OK(clReleaseEvent(before));
    if (number % 100 == 0)
        CL_OK(clFinish(cl.queue));
}

Test(repetition, of_commands_that_each_wait_for_the_last)
{
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &latest));
    expect_flat(extend_the_chain, 100000);
    CL_OK(clReleaseEvent(latest));
}

static void use_a_program(int number)
{
    const char *source = "kernel void k(global int *out) { out[get_global_id(0)] = VALUE; }";
    char options[32];
    snprintf(options, sizeof options, "-DVALUE=%d", number % 3);
    cl_program program = CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = CL_MAKE(clCreateKernel, program, "k");
    CL_OK(clReleaseProgram(program));

    static int values[4096];
    size_t items = number % 2 ? 1 : BT_COUNT(values);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, values));
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CL_OK(clReleaseKernel(kernel));
    CL_OK(clFinish(cl.queue));
    if (values[items - 1] != number % 3)
        cr_assert_fail("round %d gave %d", number, values[items - 1]);
}

Test(repetition, of_programs_that_are_released_before_their_kernels)
{
    expect_flat(use_a_program, 200);
}
