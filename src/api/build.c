/* Building, compiling and linking programs. */
#include "core/program/build.h"

#include "api/reply.h"

static bool is_list(cl_uint count, const void *list)
{
    return (count == 0) == (list == NULL);
}

static cl_int check_order(const struct bt_build_order *order)
{
    if (!bt_is(order->program, BT_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (!is_list(order->device_count, order->devices) || (!order->notify && order->notify_data))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < order->device_count; i++)
        if (!bt_program_target(order->program, order->devices[i]))
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

static cl_int check_inputs(cl_context context, cl_uint count, const cl_program *inputs)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!bt_is(inputs[i], BT_PROGRAM))
            return CL_INVALID_PROGRAM;
        if (inputs[i]->context != context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clBuildProgram(cl_program program, cl_uint num_devices,
                                               const cl_device_id *device_list, const char *options,
                                               bt_build_notify_fn *pfn_notify, void *user_data)
{
    struct bt_build_order order = {.kind = BT_BUILD,
                                   .program = program,
                                   .device_count = num_devices,
                                   .devices = device_list,
                                   .options = options,
                                   .notify = pfn_notify,
                                   .notify_data = user_data};
    cl_int err = check_order(&order);
    return err == CL_SUCCESS ? bt_build(&order) : err;
}

static cl_int check_headers(const struct bt_build_order *order)
{
    if (!is_list(order->input_count, order->inputs) ||
        !is_list(order->input_count, order->input_names))
        return CL_INVALID_VALUE;

    cl_context context = order->program->context;
    cl_int err = check_inputs(context, order->input_count, order->inputs);
    for (cl_uint i = 0; err == CL_SUCCESS && i < order->input_count; i++) {
        if (!order->input_names[i] || !*order->input_names[i])
            err = bt_fail(context, CL_INVALID_VALUE, "header %u has no name", i);
        else if (order->inputs[i]->origin != BT_FROM_SOURCE)
            err = bt_fail(context, CL_INVALID_OPERATION, "header %u has no source", i);
    }
    return err;
}

CL_API_ENTRY cl_int CL_API_CALL clCompileProgram(cl_program program, cl_uint num_devices,
                                                 const cl_device_id *device_list,
                                                 const char *options, cl_uint num_input_headers,
                                                 const cl_program *input_headers,
                                                 const char **header_include_names,
                                                 bt_build_notify_fn *pfn_notify, void *user_data)
{
    struct bt_build_order order = {.kind = BT_COMPILE,
                                   .program = program,
                                   .device_count = num_devices,
                                   .devices = device_list,
                                   .options = options,
                                   .input_count = num_input_headers,
                                   .inputs = input_headers,
                                   .input_names = header_include_names,
                                   .notify = pfn_notify,
                                   .notify_data = user_data};
    cl_int err = check_order(&order);
    if (err == CL_SUCCESS)
        err = check_headers(&order);
    if (err != CL_SUCCESS)
        return err;
    if (!bt_can_compile(program))
        return bt_fail(program->context, CL_INVALID_OPERATION, "the program has no source or IL");
    return bt_build(&order);
}

static cl_int check_link(cl_context context, const struct bt_build_order *order)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!is_list(order->device_count, order->devices) || order->input_count == 0 ||
        !order->inputs || (!order->notify && order->notify_data))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < order->device_count; i++)
        if (!bt_context_has_device(context, order->devices[i]))
            return CL_INVALID_DEVICE;
    return check_inputs(context, order->input_count, order->inputs);
}

CL_API_ENTRY cl_program CL_API_CALL clLinkProgram(cl_context context, cl_uint num_devices,
                                                  const cl_device_id *device_list,
                                                  const char *options, cl_uint num_input_programs,
                                                  const cl_program *input_programs,
                                                  bt_build_notify_fn *pfn_notify, void *user_data,
                                                  cl_int *errcode_ret)
{
    struct bt_build_order order = {.kind = BT_LINK,
                                   .device_count = num_devices,
                                   .devices = device_list,
                                   .options = options,
                                   .input_count = num_input_programs,
                                   .inputs = input_programs,
                                   .notify = pfn_notify,
                                   .notify_data = user_data};
    cl_int err = check_link(context, &order);
    if (err != CL_SUCCESS)
        return bt_made(NULL, err, errcode_ret);

    for (cl_uint i = 0; i < num_input_programs; i++)
        bt_await_builds(input_programs[i]);
    order.program = bt_program_new(context, BT_FROM_LINK, device_list, num_devices);
    if (!order.program)
        return bt_made(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);

    err = bt_build(&order);
    if (errcode_ret)
        *errcode_ret = err;
    /* A link that began and failed still gives a program, which has the log. */
    if (err == CL_SUCCESS || err == CL_LINK_PROGRAM_FAILURE)
        return order.program;
    bt_release(order.program);
    return NULL;
}
