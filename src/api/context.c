/* Contexts. */
#include "core/context.h"

#include "api/reply.h"

/* Sets *count to the list's length, with its terminator. */
static cl_int check_properties(const cl_context_properties *list, size_t *count)
{
    for (*count = 0; list && list[*count]; *count += 2) {
        cl_context_properties name = list[*count], value = list[*count + 1];
        for (size_t earlier = 0; earlier < *count; earlier += 2) {
            if (list[earlier] == name)
                return CL_INVALID_PROPERTY;
        }

        if (name == CL_CONTEXT_PLATFORM) {
            if (value != (cl_context_properties)&bt_platform)
                return CL_INVALID_PLATFORM;
        } else if (name != CL_CONTEXT_INTEROP_USER_SYNC ||
                   (value != CL_TRUE && value != CL_FALSE)) {
            return bt_fail(NULL, CL_INVALID_PROPERTY, "context property 0x%tx cannot be 0x%tx",
                           name, value);
        }
    }
    *count += list != NULL;
    return CL_SUCCESS;
}

static cl_int check_devices(const cl_device_id *devices, cl_uint count)
{
    if (!devices || count == 0)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!bt_is(devices[i], BT_DEVICE))
            return CL_INVALID_DEVICE;
    }
    return CL_SUCCESS;
}

CL_API_ENTRY cl_context CL_API_CALL clCreateContext(const cl_context_properties *properties,
                                                    cl_uint num_devices,
                                                    const cl_device_id *devices,
                                                    bt_notify_fn *pfn_notify, void *user_data,
                                                    cl_int *errcode_ret)
{
    size_t property_count;
    cl_int err = check_properties(properties, &property_count);
    if (err == CL_SUCCESS)
        err = !pfn_notify && user_data ? CL_INVALID_VALUE : check_devices(devices, num_devices);
    if (err != CL_SUCCESS)
        return bt_made(NULL, err, errcode_ret);

    cl_context context =
        bt_context_new(devices, num_devices, properties, property_count, pfn_notify, user_data);
    return bt_made(context, context ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

CL_API_ENTRY cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties *properties,
                                                            cl_device_type device_type,
                                                            bt_notify_fn *pfn_notify,
                                                            void *user_data, cl_int *errcode_ret)
{
    cl_device_id devices[BT_MAX_ROOT_DEVICES];
    cl_uint count;
    cl_int err = clGetDeviceIDs(&bt_platform, device_type, BT_COUNT(devices), devices, &count);
    if (err != CL_SUCCESS)
        return bt_made(NULL, err, errcode_ret);
    return clCreateContext(properties, count, devices, pfn_notify, user_data, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainContext(cl_context context)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    bt_retain(context);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseContext(cl_context context)
{
    if (!bt_is_releasable(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    bt_release_and_call_back(context);
    return CL_SUCCESS;
}

static cl_int context_info(cl_context context, cl_context_info name, const struct bt_reply *r)
{
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES: return BT_REPLY(r, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return bt_reply_bytes(r, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return bt_reply_bytes(r, context->properties,
                              context->property_count * sizeof(cl_context_properties));
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetContextInfo(cl_context context, cl_context_info param_name,
                                                 size_t param_value_size, void *param_value,
                                                 size_t *param_value_size_ret)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    return context_info(context, param_name,
                        &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}

CL_API_ENTRY cl_int CL_API_CALL clSetContextDestructorCallback(
    cl_context context, void(CL_CALLBACK *pfn_notify)(cl_context, void *), void *user_data)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!pfn_notify)
        return CL_INVALID_VALUE;
    return bt_destructors_add(&context->destructors, (bt_destructor_fn *)pfn_notify, user_data);
}
