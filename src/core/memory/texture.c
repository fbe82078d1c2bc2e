#include "core/memory/texture.h"

#include "core/memory/image.h"
#include "core/memory/use.h"

#include <stdlib.h>

static const struct bt_texture_ops *ops_of(cl_device_id device)
{
    return device->device.kind->textures;
}

bool bt_fits_texture(cl_mem image)
{
    for (unsigned i = 0; i < image->context->memory_count && !image->address; i++) {
        const struct bt_texture_ops *ops = ops_of(image->context->memories[i]);
        if (ops && ops->fits(&image->image, image->root_offset))
            return true;
    }
    return false;
}

static bool make_locked(cl_mem image, cl_device_id device)
{
    if (!image->textures &&
        !(image->textures = calloc(image->context->memory_count, sizeof *image->textures)))
        return false;

    uint64_t *texture = &image->textures[bt_memory_index(image->context, device)];
    if (!*texture) {
        struct bt_image_view view = image->image;
        view.address = (uintptr_t)bt_address_on(image, device);
        *texture = ops_of(device)->make(&device->device, &view,
                                        bt_channel_count(bt_image_layout(image).format));
    }
    return *texture;
}

cl_int bt_texture_prepare(cl_mem image, cl_device_id device)
{
    if (!ops_of(device))
        return CL_SUCCESS;
    pthread_mutex_lock(&image->lock);
    bool exists = make_locked(image, device);
    pthread_mutex_unlock(&image->lock);
    return exists ? CL_SUCCESS
                  : bt_fail(image->context, CL_OUT_OF_RESOURCES, "%s cannot make a texture",
                            device->device.description->name);
}

/* Without the lock, since one that has been made never changes. */
uint64_t bt_texture_on(cl_mem image, cl_device_id device)
{
    return ops_of(device) ? image->textures[bt_memory_index(image->context, device)] : 0;
}

void bt_free_textures(cl_mem memory)
{
    for (unsigned i = 0; memory->textures && i < memory->context->memory_count; i++) {
        cl_device_id device = memory->context->memories[i];
        if (memory->textures[i])
            ops_of(device)->free(&device->device, memory->textures[i]);
    }
    free(memory->textures);
}
