#include "core/program/extents.h"

#include "core/memory/allocation.h"
#include "os/memory.h"

#include <string.h>

/* One past the end of an allocation still belongs to it. Memory of no allocation may be the host's
 * own, whose size nobody knows. */
static struct bt_pointer_extent extent_of_pointer(cl_context context, cl_device_id device,
                                                  uintptr_t address)
{
    struct bt_found_object found;
    if (bt_find_allocation(context, address, &found) ||
        bt_find_allocation(context, address - 1, &found))
        return (struct bt_pointer_extent){address - found.start, found.size, found.writable};

    bool is_hosts = device->device.description->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    if (address < BT_NULL_PAGE ||
        (is_hosts && !bt_is_readable(address) && !bt_is_readable(address - 1)))
        return (struct bt_pointer_extent){.offset = address};
    return (struct bt_pointer_extent){address - BT_NULL_PAGE, BT_ALL_MEMORY, BT_ALL_MEMORY};
}

static struct bt_pointer_extent extent_of(cl_kernel kernel, cl_device_id device, uint32_t index)
{
    const struct bt_arg *arg = &kernel->args[index];
    if (arg->memory) {
        size_t size = arg->memory->size;
        return (struct bt_pointer_extent){0, size,
                                          arg->memory->flags & CL_MEM_READ_ONLY ? 0 : size};
    }
    if (kernel->info->args[index].kind == BT_ARG_LOCAL)
        return (struct bt_pointer_extent){0, arg->local_size, arg->local_size};

    uintptr_t address;
    memcpy(&address, kernel->block + kernel->info->args[index].offset, sizeof address);
    return extent_of_pointer(kernel->program->context, device, address);
}

size_t bt_check_args_size(const struct bt_kernel_info *info)
{
    size_t size = sizeof(struct bt_check_args);
    for (uint32_t i = 0; i < info->arg_count; i++)
        size += bt_has_extent(&info->args[i]) ? sizeof(struct bt_pointer_extent) : 0;
    return size;
}

void bt_write_extents(cl_kernel kernel, cl_device_id device, struct bt_check_args *args)
{
    struct bt_pointer_extent *extent = args->extents;
    args->context = kernel->program->context;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        if (!bt_has_extent(&kernel->info->args[i]))
            continue;
        *extent = extent_of(kernel, device, i);
        if (kernel->info->args[i].kind == BT_ARG_CONSTANT)
            extent->writable = 0;
        extent++;
    }
}
