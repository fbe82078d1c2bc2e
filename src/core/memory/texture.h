/* An image is a *texture* if some device of its context can filter it in hardware. Each such device
 * has a handle for its copy, which is made when a kernel there first reads the image. */
#pragma once

#include "abi/description.h"
#include "core/memory/memory.h"

bool bt_fits_texture(cl_mem image);

/* Texture units do not see a kernel's own writes. */
static inline bool bt_is_read_as_texture(const struct bt_arg_info *arg, cl_mem memory)
{
    return memory->is_texture && arg->access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

/* After bt_memory_prepare(). The second gives 0 for a device without texture units. */
cl_int bt_texture_prepare(cl_mem image, cl_device_id device);
uint64_t bt_texture_on(cl_mem image, cl_device_id device);

void bt_free_textures(cl_mem memory);
