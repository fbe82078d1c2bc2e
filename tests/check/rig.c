#include "check/rig.h"

#include <stdio.h>

cl_mem out;

const char *source_of(const char *before, const char *body)
{
    static char source[4096];
    snprintf(source, sizeof source,
             "#line 101 \"k.cl\"\n%s\n"
             "kernel void k(global int *out, global int *in, constant int *table,\n"
             "              local int *scratch, int n) {\n"
             "int i = get_global_id(0), l = get_local_id(0);\n#line 1\n%s\n}\n",
             before, body);
    return source;
}

cl_kernel with_arguments(cl_kernel kernel)
{
    int values[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        values[i] = i;
    cl_mem in = KEEP(CL_MAKE(clCreateBuffer, cl.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                             sizeof values, values));
    cl_mem table = make_buffer(sizeof values, values);
    out = make_buffer(sizeof values, NULL);
    SET_ARGS(kernel, ARG(out), ARG(in), ARG(table), LOCAL_ARG(GROUP * sizeof(int)));
    return kernel;
}

cl_kernel checked_kernel(const char *before, const char *body, const char *options)
{
    char all[256];
    snprintf(all, sizeof all, "-w -baton-check %s", options);
    return with_arguments(build_kernel(source_of(before, body), all));
}

const char *outcome_of(cl_event event)
{
    static char text[512];
    cl_int waited = clWaitForEvents(1, &event);
    CL_OK(clGetEventInfo(event, CL_EVENT_FAULT_TEXT_EXT, sizeof text, text, NULL));
    cr_assert_eq(status_of(event), *text ? CL_KERNEL_FAULT_EXT : CL_COMPLETE, "%s", text);
    cr_assert_eq(waited, *text ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
    return text;
}

cl_event enqueue_with(cl_kernel kernel, int n)
{
    cl_event event;
    cl_uint last = CL_INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) - 1;
    CL_OK(clSetKernelArg(kernel, last, sizeof n, &n));
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, 0,
                                 NULL, &event));
    return KEEP(event);
}

void expect_text(cl_event event, const char *text)
{
    const char *got = outcome_of(event);
    cr_expect_str_eq(got, text, "got      \"%s\"\nexpected \"%s\"", got, text);
}
