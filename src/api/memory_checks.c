#include "api/memory_checks.h"

#include "core/memory/allocation.h"
#include "core/memory/image.h"

static bool at_most_one(cl_bitfield bits)
{
    return !(bits & (bits - 1));
}

bool bt_are_memory_flags(cl_mem_flags flags)
{
    const cl_mem_flags known = BT_KERNEL_ACCESS_FLAGS | BT_HOST_ACCESS_FLAGS | BT_HOST_PTR_FLAGS;
    return !(flags & ~known) && at_most_one(flags & BT_KERNEL_ACCESS_FLAGS) &&
           at_most_one(flags & BT_HOST_ACCESS_FLAGS) &&
           (!(flags & CL_MEM_USE_HOST_PTR) || at_most_one(flags & BT_HOST_PTR_FLAGS));
}

cl_int bt_check_creation(cl_context context, const cl_mem_properties *properties,
                         cl_mem_flags flags, const void *host_ptr)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (properties && properties[0])
        return bt_fail(context, CL_INVALID_PROPERTY, "memory property 0x%lx is unknown",
                       properties[0]);
    if (!bt_are_memory_flags(flags))
        return bt_fail(context, CL_INVALID_VALUE,
                       "memory flags 0x%lx are unknown or contradict each other", flags);
    if (!host_ptr != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return bt_fail(context, CL_INVALID_HOST_PTR,
                       "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and "
                       "only with those");

    struct bt_allocation *source = bt_find_unified(context, host_ptr);
    bool is_unreadable = source && source->home && flags & CL_MEM_COPY_HOST_PTR;
    bt_drop_allocation(source);
    if (is_unreadable)
        return bt_fail(context, CL_INVALID_HOST_PTR, "the host cannot read a device's own memory");
    return CL_SUCCESS;
}

cl_int bt_check_alignment(cl_context context, size_t alignment)
{
    if (alignment && (!bt_is_power_of_two(alignment) || alignment > BT_MAX_STORAGE_ALIGNMENT))
        return bt_fail(context, CL_INVALID_VALUE,
                       "an alignment is a power of two up to %d, not %zu", BT_MAX_STORAGE_ALIGNMENT,
                       alignment);
    return CL_SUCCESS;
}

cl_int bt_inherit_flags(cl_mem parent, cl_mem_flags *flags)
{
    if (!bt_are_memory_flags(*flags) || *flags & BT_HOST_PTR_FLAGS)
        return bt_fail(parent->context, CL_INVALID_VALUE,
                       "memory flags 0x%lx do not suit a view of another object", *flags);

    if (!(*flags & BT_KERNEL_ACCESS_FLAGS))
        *flags |= parent->flags & BT_KERNEL_ACCESS_FLAGS;
    if (!(*flags & BT_HOST_ACCESS_FLAGS))
        *flags |= parent->flags & BT_HOST_ACCESS_FLAGS;
    *flags |= parent->flags & BT_HOST_PTR_FLAGS;

    cl_mem_flags restrictions = parent->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    if (!(*flags & CL_MEM_HOST_NO_ACCESS))
        restrictions |= parent->flags & BT_HOST_ACCESS_FLAGS;
    if (restrictions & ~*flags)
        return bt_fail(parent->context, CL_INVALID_VALUE,
                       "a view cannot allow an access that its parent forbids");
    return CL_SUCCESS;
}

static cl_int check_object(const struct bt_enqueue *enqueue, cl_mem memory, bool right_kind,
                           const char *kind)
{
    cl_context context = enqueue->queue->context;
    if (!right_kind)
        return bt_fail(context, CL_INVALID_MEM_OBJECT, "%p is not %s", (void *)memory, kind);
    if (memory->context != context)
        return bt_fail(context, CL_INVALID_CONTEXT,
                       "the memory object and the queue are of different contexts");
    return CL_SUCCESS;
}

cl_int bt_check_memory(const struct bt_enqueue *enqueue, cl_mem memory)
{
    return check_object(enqueue, memory, bt_is(memory, BT_MEMORY), "a memory object");
}

cl_int bt_check_buffer(const struct bt_enqueue *enqueue, cl_mem buffer)
{
    return check_object(enqueue, buffer, bt_is_buffer(buffer), "a buffer");
}

cl_int bt_check_image(const struct bt_enqueue *enqueue, cl_mem image)
{
    cl_int err = check_object(enqueue, image, bt_is_image(image), "an image");
    return err == CL_SUCCESS ? bt_check_image_fits(enqueue->queue->device, image) : err;
}

cl_int bt_check_image_fits(cl_device_id device, cl_mem image)
{
    size_t limits[3];
    bt_image_extent_limits(image->type, &bt_limits_of(device)->images, limits);
    struct bt_image_layout layout = bt_image_layout(image);
    for (int axis = 0; axis < 3; axis++)
        if (layout.extent[axis] > limits[axis])
            return bt_fail(image->context, CL_INVALID_IMAGE_SIZE,
                           "an image extent of %zu is over the %zu of the queue's device",
                           layout.extent[axis], limits[axis]);
    return CL_SUCCESS;
}

cl_int bt_locate_range(const struct bt_enqueue *enqueue, cl_mem buffer, size_t offset, size_t size,
                       struct bt_endpoint *endpoint)
{
    cl_int err = bt_check_buffer(enqueue, buffer);
    if (err != CL_SUCCESS)
        return err;
    if (offset > buffer->size || size > buffer->size - offset)
        return bt_fail(buffer->context, CL_INVALID_VALUE,
                       "%zu bytes at offset %zu do not fit a buffer of %zu", size, offset,
                       buffer->size);

    *endpoint = (struct bt_endpoint){.memory = buffer, .start = offset};
    return CL_SUCCESS;
}

cl_int bt_check_pattern(cl_context context, const void *pattern, size_t pattern_size,
                        uintptr_t start, size_t size)
{
    if (!pattern || !bt_is_power_of_two(pattern_size) || pattern_size > BT_MAX_PATTERN_SIZE)
        return bt_fail(context, CL_INVALID_VALUE,
                       "a fill needs a pattern whose size is a power of two up to %d",
                       BT_MAX_PATTERN_SIZE);
    if (start % pattern_size || size % pattern_size)
        return bt_fail(context, CL_INVALID_VALUE,
                       "a fill must start and end at multiples of its pattern's size");
    return CL_SUCCESS;
}

cl_int bt_check_migration_flags(cl_context context, cl_mem_migration_flags flags)
{
    const cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    if (flags & ~known)
        return bt_fail(context, CL_INVALID_VALUE, "migration flags 0x%lx are unknown", flags);
    return CL_SUCCESS;
}

static cl_int check_host_access(cl_mem memory, cl_map_flags access)
{
    if (access & CL_MAP_READ && memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return bt_fail(memory->context, CL_INVALID_OPERATION,
                       "the memory object's flags forbid the host to read it");
    if (access & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION) &&
        memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return bt_fail(memory->context, CL_INVALID_OPERATION,
                       "the memory object's flags forbid the host to write it");
    return CL_SUCCESS;
}

cl_int bt_check_addresses(cl_context context, const struct bt_region *region,
                          const struct bt_endpoint *endpoint)
{
    if (endpoint->memory)
        return CL_SUCCESS;
    if (!endpoint->start)
        return bt_fail(context, CL_INVALID_VALUE, "a transfer's pointer is NULL");
    if (bt_region_span(region, endpoint) > UINTPTR_MAX - endpoint->start)
        return bt_fail(context, CL_INVALID_VALUE,
                       "a transfer runs past the end of the address space");
    return CL_SUCCESS;
}

cl_int bt_copy_with_host(const struct bt_enqueue *enqueue, const struct bt_region *region,
                         const struct bt_endpoint *object, const struct bt_endpoint *host,
                         enum bt_direction direction)
{
    cl_int err = bt_check_addresses(enqueue->queue->context, region, host);
    if (err == CL_SUCCESS)
        err = check_host_access(object->memory, direction);
    if (err != CL_SUCCESS)
        return err;

    return direction == BT_READ ? bt_enqueue_copy(enqueue, region, host, object)
                                : bt_enqueue_copy(enqueue, region, object, host);
}

cl_int bt_copy_unless_overlapping(const struct bt_enqueue *enqueue, const struct bt_region *region,
                                  const struct bt_endpoint *to, const struct bt_endpoint *from)
{
    cl_context context = enqueue->queue->context;
    cl_int err = bt_check_addresses(context, region, to);
    if (err == CL_SUCCESS)
        err = bt_check_addresses(context, region, from);
    if (err != CL_SUCCESS)
        return err;

    if (bt_regions_overlap(region, to, from))
        return bt_fail(context, CL_MEM_COPY_OVERLAP, "a copy's source and destination overlap");
    return bt_enqueue_copy(enqueue, region, to, from);
}

cl_int bt_map(const struct bt_enqueue *enqueue, const struct bt_region *region,
              const struct bt_endpoint *endpoint, cl_map_flags flags, void **pointer_ret)
{
    /* The specification does not allow CL_MAP_WRITE with the hint, but programs pass both. */
    cl_map_flags allowed =
        CL_MAP_WRITE | (flags & CL_MAP_READ ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION);
    cl_context context = enqueue->queue->context;
    if ((!endpoint->memory && !endpoint->start) || region->size[0] == 0)
        return bt_fail(context, CL_INVALID_VALUE, "there is nothing to map");
    if (flags & ~allowed)
        return bt_fail(context, CL_INVALID_VALUE,
                       "map flags 0x%lx are unknown or contradict each other", flags);

    cl_int err = endpoint->memory ? check_host_access(endpoint->memory, flags) : CL_SUCCESS;
    return err == CL_SUCCESS ? bt_enqueue_map(enqueue, region, endpoint, flags, pointer_ret) : err;
}

cl_int bt_copy_pointers(const struct bt_enqueue *enqueue, void *to, const void *from, size_t size)
{
    cl_int err = bt_check_enqueue(enqueue);
    if (err != CL_SUCCESS)
        return err;
    return bt_copy_unless_overlapping(enqueue, BT_ROW(size),
                                      &(struct bt_endpoint){.start = (uintptr_t)to},
                                      &(struct bt_endpoint){.start = (uintptr_t)from});
}

cl_int bt_fill_pointer(const struct bt_enqueue *enqueue, void *to, const void *pattern,
                       size_t pattern_size, size_t size)
{
    struct bt_endpoint endpoint = {.start = (uintptr_t)to};
    cl_int err = bt_check_enqueue(enqueue);
    if (err == CL_SUCCESS)
        err = bt_check_addresses(enqueue->queue->context, BT_ROW(size), &endpoint);
    if (err == CL_SUCCESS)
        err =
            bt_check_pattern(enqueue->queue->context, pattern, pattern_size, endpoint.start, size);
    if (err != CL_SUCCESS)
        return err;
    return bt_enqueue_fill(enqueue, BT_ROW(size), &endpoint, pattern, pattern_size);
}
