#include "core/context.h"

#include "util/duplicate.h"
#include "util/log.h"
#include "util/names.h"

#include <stdarg.h>
#include <stdio.h>

static void dispose(void *handle)
{
    cl_context context = handle;
    for (unsigned i = 0; i < context->memory_count; i++)
        if (context->memories[i]->device.kind->trim)
            context->memories[i]->device.kind->trim(&context->memories[i]->device);
    for (cl_uint i = 0; i < context->device_count; i++)
        bt_release_internal(context->devices[i]);
    free(context->devices);
    free(context->properties);
    bt_object_free(context);
}

static void destroy(struct bt_object *object)
{
    bt_destructors_run(&((cl_context)object)->destructors, object, dispose);
}

static void add_device(cl_context context, cl_device_id device)
{
    bt_retain_internal(device);
    context->devices[context->device_count++] = device;
    if (device->device.kind->has_own_memory && bt_memory_index(context, device) == BT_HOST_MEMORY)
        context->memories[context->memory_count++] = device->root;

    const struct bt_limits *limits = bt_limits_of(device);
    struct bt_image_limits *images = &context->image_limits;
    context->svm_capabilities |= device->device.description->svm;
    context->max_allocation = BT_MAX(context->max_allocation, limits->max_allocation);
    images->extent_2d = BT_MAX(images->extent_2d, limits->images.extent_2d);
    images->extent_3d = BT_MAX(images->extent_3d, limits->images.extent_3d);
    images->layers = BT_MAX(images->layers, limits->images.layers);
    images->buffer_pixels = BT_MAX(images->buffer_pixels, limits->images.buffer_pixels);
}

cl_context bt_context_new(const cl_device_id *devices, cl_uint device_count,
                          const cl_context_properties *properties, size_t property_count,
                          bt_notify_fn *notify, void *notify_data)
{
    cl_context context = calloc(1, sizeof *context);
    if (!context)
        return NULL;

    bt_object_init(context, BT_CONTEXT, destroy);
    bt_ring_init(&context->queues);
    context->notify = notify;
    context->notify_data = notify_data;
    context->property_count = property_count;
    context->properties = bt_duplicate(properties, property_count * sizeof *properties);
    context->devices = calloc(device_count, sizeof *devices);
    if (!context->properties || !context->devices) {
        bt_release(context);
        return NULL;
    }

    context->memories[context->memory_count++] = bt_host_device();
    for (cl_uint i = 0; i < device_count; i++)
        if (!bt_context_has_device(context, devices[i]))
            add_device(context, devices[i]);
    return context;
}

bool bt_context_has_device(cl_context context, cl_device_id device)
{
    for (cl_uint i = 0; i < context->device_count; i++) {
        if (context->devices[i] == device)
            return true;
    }
    return false;
}

cl_int bt_fail(cl_context context, cl_int error, const char *format, ...)
{
    bool has_callback = context && context->notify;
    if (!has_callback && !bt_log_enabled())
        return error;

    char message[512];
    int length = snprintf(message, sizeof message, "%s: ", bt_error_name(error));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);

    bt_log("%s", message);
    if (has_callback)
        context->notify(message, NULL, 0, context->notify_data);
    return error;
}
