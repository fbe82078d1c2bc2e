#include "support/support.h"

#include <stdio.h>
#include <string.h>

CL_SUITE(context);

Test(context, gives_back_its_properties_and_each_device_once)
{
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl.platform,
                                          CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE, 0};
    cl_device_id twice[] = {cl.device, cl.device};
    cl_context context = KEEP(CL_MAKE(clCreateContext, properties, 2, twice, NULL, NULL));

    cl_context_properties answer[8];
    size_t size;
    CL_OK(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof answer, answer, &size));
    cr_assert_eq(size, sizeof properties);
    cr_assert_arr_eq(answer, properties, size);
    cr_assert_eq(CL_INFO(cl_uint, clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), 1);
    cr_assert_eq(CL_INFO(cl_device_id, clGetContextInfo, context, CL_CONTEXT_DEVICES), cl.device);

    CL_OK(clGetContextInfo(cl.context, CL_CONTEXT_PROPERTIES, 0, NULL, &size));
    cr_assert_eq(size, 0);
}

Test(context, refuses_bad_arguments)
{
    cl_context_properties platform = (cl_context_properties)cl.platform;
    cl_context_properties repeated[] = {CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM,
                                        platform, 0};
    cl_context_properties unknown[] = {0x7777, 1, 0};
    cl_context_properties bad_value[] = {CL_CONTEXT_INTEROP_USER_SYNC, 7, 0};
    CL_MAKE_FAILS(CL_INVALID_PROPERTY, clCreateContext, repeated, 1, &cl.device, NULL, NULL);
    CL_MAKE_FAILS(CL_INVALID_PROPERTY, clCreateContext, unknown, 1, &cl.device, NULL, NULL);
    CL_MAKE_FAILS(CL_INVALID_PROPERTY, clCreateContext, bad_value, 1, &cl.device, NULL, NULL);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateContext, NULL, 1, &cl.device, NULL, &platform);

    cl_device_id one_is_not[] = {cl.device, (cl_device_id)cl.queue};
    CL_MAKE_FAILS(CL_INVALID_DEVICE, clCreateContext, NULL, 2, one_is_not, NULL, NULL);
}

Test(context, can_be_made_from_a_device_type)
{
    ONLY_ON_CPU("the CPU is the default device");
    cl_context context =
        KEEP(CL_MAKE(clCreateContextFromType, NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL));
    cr_assert_eq(CL_INFO(cl_device_id, clGetContextInfo, context, CL_CONTEXT_DEVICES), cl.device);
    CL_MAKE_FAILS(CL_DEVICE_NOT_FOUND, clCreateContextFromType, NULL, CL_DEVICE_TYPE_GPU, NULL,
                  NULL);
}

Test(context, counts_only_the_references_of_the_application)
{
    make_buffer(4, NULL);
    CL_OK(clRetainContext(cl.context));
    cr_assert_eq(CL_INFO(cl_uint, clGetContextInfo, cl.context, CL_CONTEXT_REFERENCE_COUNT), 2);
    CL_OK(clReleaseContext(cl.context));
    cr_assert_eq(CL_INFO(cl_uint, clGetContextInfo, cl.context, CL_CONTEXT_REFERENCE_COUNT), 1);
}

enum { MESSAGE_SIZE = 200 };

static void CL_CALLBACK keep_message(const char *text, BT_UNUSED const void *details,
                                     BT_UNUSED size_t size, void *message)
{
    snprintf(message, MESSAGE_SIZE, "%s", text);
}

Test(context, explains_errors_to_its_callback)
{
    static char message[MESSAGE_SIZE];
    cl_context context = KEEP(CL_MAKE(clCreateContext, NULL, 1, &cl.device, keep_message, message));
    CL_MAKE_FAILS(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    cr_assert(strstr(message, "CL_INVALID_BUFFER_SIZE: a buffer has from 1 to"), "%s", message);
}

Test(context, keeps_its_objects_from_other_contexts_queues)
{
    cl_context other = KEEP(CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL));
    cl_mem foreign = KEEP(CL_MAKE(clCreateBuffer, other, 0, 4, NULL));
    int value = 0;
    CL_FAILS(clEnqueueReadBuffer(cl.queue, foreign, CL_TRUE, 0, 4, &value, 0, NULL, NULL),
             CL_INVALID_CONTEXT);
    CL_FAILS(clEnqueueCopyBuffer(cl.queue, make_buffer(4, NULL), foreign, 0, 0, 4, 0, NULL, NULL),
             CL_INVALID_CONTEXT);
    CL_FAILS(clEnqueueMigrateMemObjects(cl.queue, 1, &foreign, 0, 0, NULL, NULL),
             CL_INVALID_CONTEXT);
}
