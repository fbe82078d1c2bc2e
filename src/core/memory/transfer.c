#include "core/memory/transfer.h"

#include "core/memory/allocation.h"
#include "core/memory/copies.h"
#include "core/memory/use.h"
#include "core/queue/queue.h"

#include <string.h>

/* ---- Regions ---- */

size_t bt_region_span(const struct bt_region *region, const struct bt_endpoint *endpoint)
{
    size_t slice = bt_saturating_mad(region->size[1] - 1, endpoint->row_pitch, region->size[0]);
    return bt_saturating_mad(region->size[2] - 1, endpoint->slice_pitch, slice);
}

static cl_mem root_of(const struct bt_endpoint *endpoint)
{
    return endpoint->memory ? endpoint->memory->root : NULL;
}

static uintptr_t row_start(const struct bt_region *region, const struct bt_endpoint *endpoint,
                           size_t row)
{
    return (endpoint->memory ? endpoint->memory->root_offset : 0) + endpoint->start +
           row % region->size[1] * endpoint->row_pitch +
           row / region->size[1] * endpoint->slice_pitch;
}

bool bt_regions_overlap(const struct bt_region *region, const struct bt_endpoint *a,
                        const struct bt_endpoint *b)
{
    if (root_of(a) != root_of(b) ||
        row_start(region, a, 0) + bt_region_span(region, a) <= row_start(region, b, 0) ||
        row_start(region, b, 0) + bt_region_span(region, b) <= row_start(region, a, 0))
        return false;

    /* Interleaved: merge the two ascending lists of rows. */
    size_t row_count = region->size[1] * region->size[2];
    for (size_t a_row = 0, b_row = 0; a_row < row_count && b_row < row_count;) {
        uintptr_t a_start = row_start(region, a, a_row), b_start = row_start(region, b, b_row);
        if (a_start + region->size[0] <= b_start)
            a_row++;
        else if (b_start + region->size[0] <= a_start)
            b_row++;
        else
            return true;
    }
    return false;
}

/* Makes one long row of rows that follow without a gap, at both ends. */
static void join_rows(struct bt_region *region, struct bt_pitched_ptr *a, struct bt_pitched_ptr *b)
{
    for (int round = 0; round < 2; round++) {
        if (region->size[1] > 1 &&
            (a->row_pitch != region->size[0] || b->row_pitch != region->size[0]))
            return;
        *region = (struct bt_region){{region->size[0] * region->size[1], region->size[2], 1}};
        a->row_pitch = a->slice_pitch;
        b->row_pitch = b->slice_pitch;
    }
}

/* ---- Commands ---- */

/* The gaps between rows are part of the use, so a write that leaves any does not overwrite it. */
static struct bt_memory_use use_of(const struct bt_region *region,
                                   const struct bt_endpoint *endpoint, enum bt_access access)
{
    size_t span = bt_region_span(region, endpoint);
    if (access == BT_OVERWRITES && span != bt_region_bytes(region))
        access = BT_MODIFIES;
    return (struct bt_memory_use){endpoint->memory, endpoint->start, span, access};
}

/* `a` and `b` are the objects that it will use, or NULL. */
static cl_int new_command(const struct bt_enqueue *enqueue, struct bt_command_plan plan,
                          cl_device_id device, cl_mem a, cl_mem b, cl_event *command)
{
    cl_int err = bt_memory_prepare_all((cl_mem[]){a, b}, 2, device);
    if (err != CL_SUCCESS)
        return err;
    *command = bt_command_new_using(enqueue, &plan, (a != NULL) + (b != NULL));
    return *command ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static struct bt_pitched_ptr resolve(cl_event command, cl_device_id device,
                                     const struct bt_region *region,
                                     const struct bt_endpoint *endpoint, enum bt_access access)
{
    char *address = (char *)endpoint->start;
    if (endpoint->memory) {
        struct bt_memory_use use = use_of(region, endpoint, access);
        address = bt_command_use(command, device, &use) + endpoint->start;
    }
    return (struct bt_pitched_ptr){address, endpoint->row_pitch, endpoint->slice_pitch};
}

/* The unified allocations that a transfer's two ends point into, and the device that is to run it.
 */
struct route {
    struct bt_allocation *allocations[2]; /* retained; or NULL */
    cl_device_id device;
};

/* A device's own memory is for that device to read and write, whichever the queue's is. */
static cl_int add_to_route(struct route *route, unsigned end, cl_context context,
                           const struct bt_region *region, const struct bt_endpoint *endpoint)
{
    const char *start = (const char *)endpoint->start;
    struct bt_allocation *allocation = endpoint->memory ? NULL : bt_find_unified(context, start);
    if (!(route->allocations[end] = allocation))
        return CL_SUCCESS;
    if (bt_region_span(region, endpoint) > bt_bytes_after(allocation, start))
        return bt_fail(context, CL_INVALID_VALUE, "a transfer runs past the end of its allocation");
    if (!allocation->home || allocation->home == route->device)
        return CL_SUCCESS;
    if (end > 0 && route->allocations[0] && route->allocations[0]->home)
        return bt_fail(context, CL_INVALID_OPERATION,
                       "no device can reach both allocations; copy by way of the host");
    route->device = allocation->home;
    return bt_executor_prepare(route->device->device.executor);
}

/* Without `from`, it is a fill. */
static cl_int new_transfer(const struct bt_enqueue *enqueue, const struct bt_region *region,
                           const struct bt_endpoint *to, const struct bt_endpoint *from,
                           cl_device_id *device, cl_event *command)
{
    cl_command_queue queue = enqueue->queue;
    struct route route = {.device = queue->device};
    cl_int err = add_to_route(&route, 0, queue->context, region, to);
    if (err == CL_SUCCESS && from)
        err = add_to_route(&route, 1, queue->context, region, from);
    if (err == CL_SUCCESS && enqueue->capture && route.device != queue->device)
        err = bt_fail(queue->context, CL_INVALID_OPERATION,
                      "a command buffer cannot reach another device's allocation");

    const struct bt_device *runner = &(*device = route.device)->device;
    struct bt_command_plan plan = {
        .work = from ? runner->kind->copy : runner->kind->fill,
        .executor = route.device == queue->device ? NULL : runner->executor,
        .units = bt_region_bytes(region),
        .payload_size = from ? sizeof(struct bt_copy) : sizeof(struct bt_fill),
        .retained_count = !!route.allocations[0] + !!route.allocations[1]};
    if (err == CL_SUCCESS)
        err = new_command(enqueue, plan, *device, to->memory, from ? from->memory : NULL, command);
    for (int end = 0; end < 2; end++) {
        if (err == CL_SUCCESS && route.allocations[end])
            bt_command_retain(*command, route.allocations[end]);
        bt_drop_allocation(route.allocations[end]);
    }
    return err;
}

cl_int bt_enqueue_copy(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const struct bt_endpoint *from)
{
    cl_device_id device;
    cl_event command;
    cl_int err = new_transfer(enqueue, region, to, from, &device, &command);
    if (err != CL_SUCCESS)
        return err;

    struct bt_copy *copy = bt_command_payload(command);
    copy->region = *region;
    copy->from = resolve(command, device, region, from, BT_READS);
    copy->to = resolve(command, device, region, to, BT_OVERWRITES);
    join_rows(&copy->region, &copy->to, &copy->from);
    return bt_command_submit(command, enqueue);
}

cl_int bt_enqueue_fill(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const void *pattern, size_t pattern_size)
{
    cl_device_id device;
    cl_event command;
    cl_int err = new_transfer(enqueue, region, to, NULL, &device, &command);
    if (err != CL_SUCCESS)
        return err;

    struct bt_fill *fill = bt_command_payload(command);
    fill->region = *region;
    fill->to = resolve(command, device, region, to, BT_OVERWRITES);
    join_rows(&fill->region, &fill->to, &fill->to);
    memcpy(fill->pattern, pattern, pattern_size);
    for (size_t size = pattern_size; size < sizeof fill->pattern; size *= 2)
        memcpy(fill->pattern + size, fill->pattern, size);
    return bt_command_submit(command, enqueue);
}

static enum bt_access access_of_map(cl_map_flags flags)
{
    if (flags == CL_MAP_READ)
        return BT_READS;
    return flags == CL_MAP_WRITE_INVALIDATE_REGION ? BT_OVERWRITES : BT_MODIFIES;
}

struct map_payload {
    cl_mem memory;
    struct bt_mapping mapping;
};

static void confirm_mapping(void *payload, cl_int status)
{
    const struct map_payload *map = payload;
    if (status == CL_COMPLETE)
        bt_memory_confirm_mapping(map->memory, map->mapping);
}

cl_int bt_enqueue_map(const struct bt_enqueue *enqueue, const struct bt_region *region,
                      const struct bt_endpoint *mapped, cl_map_flags flags, void **pointer_ret)
{
    cl_device_id host = bt_host_device();
    cl_mem memory = mapped->memory;
    cl_int err = memory ? bt_memory_prepare(memory, host) : CL_SUCCESS;
    if (err != CL_SUCCESS)
        return err;

    if (memory && memory->root->copies)
        bt_copies_pin(memory->root->copies, enqueue->queue->device);

    enum bt_access access = access_of_map(flags);
    struct bt_mapping mapping = {.pointer =
                                     memory ? bt_address_on(memory, host) + mapped->start : NULL,
                                 .offset = mapped->start,
                                 .size = bt_region_span(region, mapped),
                                 .may_write = access != BT_READS};
    if (memory && !bt_memory_add_mapping(memory, mapping))
        return CL_OUT_OF_HOST_MEMORY;

    static const struct bt_work confirming = {.finish = confirm_mapping};
    struct bt_command_plan plan = {0};
    if (memory && !memory->address && mapping.may_write)
        plan = (struct bt_command_plan){.work = &confirming,
                                        .payload_size = sizeof(struct map_payload)};
    cl_event command;
    err = new_command(enqueue, plan, host, memory, NULL, &command);
    if (err == CL_SUCCESS) {
        if (plan.work)
            *(struct map_payload *)bt_command_payload(command) =
                (struct map_payload){memory, mapping};
        *pointer_ret = resolve(command, host, region, mapped, access).address;
        err = bt_command_submit(command, enqueue);
    }
    if (memory && err != CL_SUCCESS)
        bt_memory_remove_mapping(memory, mapping.pointer, &mapping);
    return err;
}

cl_int bt_enqueue_unmap(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer)
{
    static const struct bt_work unmap = {.flags = BT_WORK_RELEASES_MEMORY};

    struct bt_mapping mapping = {0};
    if (memory && !bt_memory_remove_mapping(memory, pointer, &mapping))
        return bt_fail(memory->context, CL_INVALID_VALUE,
                       "%p is not a mapping of this memory object", pointer);

    cl_event command;
    cl_int err = new_command(enqueue, (struct bt_command_plan){.work = &unmap}, bt_host_device(),
                             memory, NULL, &command);
    if (err != CL_SUCCESS) {
        if (memory)
            bt_memory_add_mapping(memory, mapping); /* into the room that it left */
        return err;
    }
    /* A kernel may have used the rest of the object meanwhile, and the host's writes still count.
     * But a map that was cancelled has left no bytes to count. */
    struct bt_memory_use use = {memory, mapping.offset, mapping.may_write ? mapping.size : 0,
                                mapping.is_confirmed ? BT_OVERWRITES : BT_MODIFIES};
    if (memory)
        bt_command_use(command, bt_host_device(), &use);
    return bt_command_submit(command, enqueue);
}

cl_int bt_enqueue_migration(const struct bt_enqueue *enqueue, const cl_mem *objects, cl_uint count,
                            cl_mem_migration_flags flags)
{
    cl_device_id device =
        flags & CL_MIGRATE_MEM_OBJECT_HOST ? bt_host_device() : enqueue->queue->device;
    cl_int err = bt_memory_prepare_all(objects, count, device);
    if (err != CL_SUCCESS)
        return err;
    cl_event command = bt_command_new_using(enqueue, &(struct bt_command_plan){0}, count);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    bool keeps_contents = !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    for (cl_uint i = 0; i < count; i++) {
        struct bt_memory_use use =
            bt_use_of_whole(objects[i], keeps_contents ? BT_READS : BT_OVERWRITES);
        bt_command_use(command, device, &use);
    }
    return bt_command_submit(command, enqueue);
}
