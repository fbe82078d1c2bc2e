#include "core/program/program.h"

#include <stdlib.h>

static void destroy(struct bt_object *object)
{
    cl_program program = (cl_program)object;
    for (cl_uint i = 0; i < program->target_count; i++) {
        struct bt_target *target = &program->targets[i];
        bt_module_release(target->module);
        bt_buffer_free(&target->log);
        free(target->options);
        bt_release_internal(target->device);
    }
    free(program->specialisation);
    bt_buffer_free(&program->source);
    bt_release_internal(program->context);
    bt_object_free(program);
}

cl_program bt_program_new(cl_context context, enum bt_origin origin, const cl_device_id *devices,
                          cl_uint device_count)
{
    if (!devices) {
        devices = context->devices;
        device_count = context->device_count;
    }
    cl_program program = calloc(1, sizeof *program + device_count * sizeof *program->targets);
    if (!program)
        return NULL;

    bt_object_init(program, BT_PROGRAM, destroy);
    bt_retain_internal(context);
    program->context = context;
    program->origin = origin;
    program->target_count = device_count;
    for (cl_uint i = 0; i < device_count; i++) {
        bt_retain_internal(devices[i]);
        program->targets[i] = (struct bt_target){.device = devices[i], .status = CL_BUILD_NONE};
    }
    return program;
}

struct bt_target *bt_program_target(cl_program program, cl_device_id device)
{
    for (; bt_is(device, BT_DEVICE); device = device->parent)
        for (cl_uint i = 0; i < program->target_count; i++)
            if (program->targets[i].device == device)
                return &program->targets[i];
    return NULL;
}

struct bt_module *bt_program_executable(cl_program program)
{
    struct bt_module *module = NULL;
    for (cl_uint i = 0; i < program->target_count && !module; i++)
        module = bt_target_executable(&program->targets[i]);
    return module;
}
