/* Making programs, and asking about them. */
#include "core/program/program.h"

#include "api/reply.h"
#include "core/program/build.h"

#include <string.h>

/* A length that counts the terminator is common enough, and the string may not be the last. */
static size_t source_length(const char *string, size_t given)
{
    if (given == 0)
        return strlen(string);
    size_t length = strnlen(string, given);
    for (size_t i = length; i < given; i++)
        if (string[i] != '\0')
            return given;
    return length;
}

CL_API_ENTRY cl_program CL_API_CALL clCreateProgramWithSource(cl_context context, cl_uint count,
                                                              const char **strings,
                                                              const size_t *lengths,
                                                              cl_int *errcode_ret)
{
    if (!bt_is(context, BT_CONTEXT))
        return bt_made(NULL, CL_INVALID_CONTEXT, errcode_ret);
    if (count == 0 || !strings)
        return bt_made(NULL, CL_INVALID_VALUE, errcode_ret);
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return bt_made(NULL, CL_INVALID_VALUE, errcode_ret);

    cl_program program = bt_program_new(context, BT_FROM_SOURCE, NULL, 0);
    if (!program)
        return bt_made(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);

    for (cl_uint i = 0; i < count; i++)
        bt_buffer_append(&program->source, strings[i],
                         source_length(strings[i], lengths ? lengths[i] : 0));
    if (!program->source.failed)
        return bt_made(program, CL_SUCCESS, errcode_ret);

    bt_release(program);
    return bt_made(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

static cl_int check_devices(cl_context context, cl_uint count, const cl_device_id *devices)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (count == 0 || !devices)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (!bt_context_has_device(context, devices[i]))
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

static cl_int check_binaries(cl_context context, cl_uint count, const size_t *lengths,
                             const unsigned char **binaries, cl_int *statuses)
{
    if (!lengths || !binaries)
        return CL_INVALID_VALUE;

    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        struct bt_span bytes = {(const char *)binaries[i], lengths[i]};
        cl_int status = CL_SUCCESS;
        if (!bytes.data || bytes.size == 0)
            status = CL_INVALID_VALUE;
        else if (!bt_read_binary(bytes, &(struct bt_binary){0}))
            status = bt_fail(context, CL_INVALID_BINARY, "binary %u is %s", i,
                             bt_looks_like_binary(bytes) ? "damaged, or from a later Baton"
                                                         : "not one of Baton's");
        if (statuses)
            statuses[i] = status;
        if (err == CL_SUCCESS || status == CL_INVALID_VALUE)
            err = status;
    }
    return err;
}

CL_API_ENTRY cl_program CL_API_CALL clCreateProgramWithBinary(
    cl_context context, cl_uint num_devices, const cl_device_id *device_list, const size_t *lengths,
    const unsigned char **binaries, cl_int *binary_status, cl_int *errcode_ret)
{
    cl_int err = check_devices(context, num_devices, device_list);
    if (err == CL_SUCCESS)
        err = check_binaries(context, num_devices, lengths, binaries, binary_status);
    if (err != CL_SUCCESS)
        return bt_made(NULL, err, errcode_ret);

    cl_program program = bt_program_new(context, BT_FROM_BINARY, device_list, num_devices);
    for (cl_uint i = 0; program && i < num_devices; i++) {
        struct bt_span bytes = {(const char *)binaries[i], lengths[i]};
        if (!(program->targets[i].module =
                  bt_module_new(context, device_list[i], bytes, (struct bt_span){0}, 0))) {
            bt_release(program);
            program = NULL;
        }
    }
    return bt_made(program, program ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

CL_API_ENTRY cl_program CL_API_CALL clCreateProgramWithBuiltInKernels(
    cl_context context, cl_uint num_devices, const cl_device_id *device_list,
    const char *kernel_names, cl_int *errcode_ret)
{
    cl_int err = check_devices(context, num_devices, device_list);
    if (err == CL_SUCCESS)
        err = bt_fail(context, CL_INVALID_VALUE, "the device has no built-in kernel '%s'",
                      kernel_names ? kernel_names : "");
    return bt_made(NULL, err, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainProgram(cl_program program)
{
    if (!bt_is(program, BT_PROGRAM))
        return CL_INVALID_PROGRAM;
    bt_retain(program);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseProgram(cl_program program)
{
    if (!bt_is_releasable(program, BT_PROGRAM))
        return CL_INVALID_PROGRAM;
    bt_release_and_call_back(program);
    return CL_SUCCESS;
}

static cl_int reply_devices(cl_program program, const struct bt_reply *r)
{
    struct bt_buffer devices = {0};
    for (cl_uint i = 0; i < program->target_count; i++)
        bt_buffer_append(&devices, &program->targets[i].device, sizeof(cl_device_id));
    return bt_reply_and_free(r, &devices);
}

static cl_int reply_binary_sizes(cl_program program, const struct bt_reply *r)
{
    struct bt_buffer sizes = {0};
    for (cl_uint i = 0; i < program->target_count; i++) {
        const struct bt_module *module = program->targets[i].module;
        bt_buffer_append(&sizes, &(size_t){module ? module->binary.size : 0}, sizeof(size_t));
    }
    return bt_reply_and_free(r, &sizes);
}

/* The caller's array says where each binary goes, and stays as it is. */
static cl_int reply_binaries(cl_program program, const struct bt_reply *r)
{
    unsigned char **destinations = r->value;
    size_t size = program->target_count * sizeof *destinations;
    if (destinations && r->capacity < size)
        return CL_INVALID_VALUE;

    for (cl_uint i = 0; destinations && i < program->target_count; i++) {
        const struct bt_module *module = program->targets[i].module;
        if (module && destinations[i])
            memcpy(destinations[i], module->binary.data, module->binary.size);
    }
    if (r->size_ret)
        *r->size_ret = size;
    return CL_SUCCESS;
}

static cl_int executable_info(cl_program program, cl_program_info name, const struct bt_reply *r)
{
    const struct bt_module *module = bt_program_executable(program);
    if (!module)
        return CL_INVALID_PROGRAM_EXECUTABLE;

    const struct bt_description *description = &module->executable.description;
    if (name == CL_PROGRAM_NUM_KERNELS)
        return BT_REPLY(r, size_t, description->kernel_count);

    struct bt_buffer names = {0};
    for (size_t i = 0; i < description->kernel_count; i++)
        bt_buffer_printf(&names, "%s%s", i ? ";" : "", description->kernels[i].name);
    bt_buffer_append(&names, "", 1);
    return bt_reply_and_free(r, &names);
}

static cl_int program_info(cl_program program, cl_program_info name, const struct bt_reply *r)
{
    const struct bt_buffer *source = &program->source;
    bool is_il = program->origin == BT_FROM_IL;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT: return BT_REPLY(r, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES: return BT_REPLY(r, cl_uint, program->target_count);
    case CL_PROGRAM_DEVICES: return reply_devices(program, r);
    case CL_PROGRAM_SOURCE:
        return is_il || !source->data ? bt_reply_string(r, "")
                                      : bt_reply_bytes(r, source->data, source->size + 1);
    case CL_PROGRAM_IL: return bt_reply_bytes(r, source->data, is_il ? source->size : 0);
    case CL_PROGRAM_BINARY_SIZES: return reply_binary_sizes(program, r);
    case CL_PROGRAM_BINARIES: return reply_binaries(program, r);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES: return executable_info(program, name, r);
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return BT_REPLY(r, cl_bool, CL_FALSE);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetProgramInfo(cl_program program, cl_program_info param_name,
                                                 size_t param_value_size, void *param_value,
                                                 size_t *param_value_size_ret)
{
    if (!bt_is(program, BT_PROGRAM))
        return CL_INVALID_PROGRAM;

    if (param_name == CL_PROGRAM_BINARY_SIZES || param_name == CL_PROGRAM_BINARIES ||
        param_name == CL_PROGRAM_NUM_KERNELS || param_name == CL_PROGRAM_KERNEL_NAMES)
        bt_await_builds(program);
    struct bt_reply reply = {param_value_size, param_value, param_value_size_ret};
    bt_lock_programs();
    cl_int err = program_info(program, param_name, &reply);
    bt_unlock_programs();
    return err;
}

static cl_int reply_log(const struct bt_target *target, const struct bt_reply *r)
{
    struct bt_buffer log = {0};
    bt_buffer_append(&log, target->log.data, target->log.size);
    if (target->module)
        bt_buffer_append(&log, target->module->late_log.data, target->module->late_log.size);
    bt_buffer_append(&log, "", 1);
    return bt_reply_and_free(r, &log);
}

static cl_int build_info(const struct bt_target *target, cl_program_build_info name,
                         const struct bt_reply *r)
{
    const struct bt_module *module = target->module;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return BT_REPLY(r, cl_build_status, target->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return bt_reply_string(r, target->options ? target->options : "");
    case CL_PROGRAM_BUILD_LOG: return reply_log(target, r);
    case CL_PROGRAM_BINARY_TYPE:
        return BT_REPLY(r, cl_program_binary_type,
                        module ? module->type : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return BT_REPLY(r, size_t, module ? module->executable.description.data_bytes : 0);
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetProgramBuildInfo(cl_program program, cl_device_id device,
                                                      cl_program_build_info param_name,
                                                      size_t param_value_size, void *param_value,
                                                      size_t *param_value_size_ret)
{
    if (!bt_is(program, BT_PROGRAM))
        return CL_INVALID_PROGRAM;
    const struct bt_target *target = bt_program_target(program, device);
    if (!target)
        return CL_INVALID_DEVICE;

    if (param_name == CL_PROGRAM_BUILD_LOG || param_name == CL_PROGRAM_BINARY_TYPE ||
        param_name == CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)
        bt_await_builds(program);
    struct bt_reply reply = {param_value_size, param_value, param_value_size_ret};
    bt_lock_programs();
    cl_int err = build_info(target, param_name, &reply);
    bt_unlock_programs();
    return err;
}
