#include "gpu/rig.h"

#include <stdlib.h>
#include <time.h>

void choose_gpu(void)
{
    setenv("BATON_TEST_GPU", "stand-in", false);
    setenv("BATON_TEST_DEVICE", "alone", true);
    setenv("BATON_DEVICES", "cpu,gpu", true);
}

void open_gpu(void)
{
    choose_gpu();
    open_device();
}

void open_gpu_and_cpu(void)
{
    choose_gpu();
    setenv("BATON_TEST_DEVICE", "with-cpu", true);
    open_two_workers();
}

struct cuda_stand_in_controls *stand_in(void)
{
    if (!is_on_stand_in())
        cr_skip_test("it needs the stand-in's controls");
    return load_stand_in();
}

cl_event enqueue(cl_command_queue queue, cl_kernel kernel, size_t items, size_t group)
{
    cl_event event;
    CL_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group ? &group : NULL, NO_EVENTS,
                                 &event));
    return KEEP(event);
}

cl_kernel make_bump(cl_mem counter)
{
    cl_kernel kernel = build_kernel("kernel void bump(global int *p) { ++*p; }", "");
    SET_ARGS(kernel, ARG(make_buffer(sizeof(cl_int), NULL)));
    launch(kernel, 1, 1);
    SET_ARGS(kernel, ARG(counter));
    return kernel;
}

cl_int first_word(cl_mem buffer)
{
    cl_int word;
    read_buffer(buffer, &word, sizeof word);
    return word;
}

uint64_t processor_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec;
}
