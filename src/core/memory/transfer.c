#include "core/memory/transfer.h"

#include "core/queue/queue.h"

#include <string.h>

size_t bt_region_span(const struct bt_region *region, const struct bt_pitched_ptr *pitched)
{
    size_t slice = bt_saturating_mad(region->size[1] - 1, pitched->row_pitch, region->size[0]);
    return bt_saturating_mad(region->size[2] - 1, pitched->slice_pitch, slice);
}

static uintptr_t row_start(const struct bt_region *region, const struct bt_pitched_ptr *pitched,
                           size_t row)
{
    return (uintptr_t)bt_address_in(pitched,
                                    (size_t[]){0, row % region->size[1], row / region->size[1]});
}

bool bt_regions_overlap(const struct bt_region *region, const struct bt_pitched_ptr *a,
                        const struct bt_pitched_ptr *b)
{
    if ((uintptr_t)a->address + bt_region_span(region, a) <= (uintptr_t)b->address ||
        (uintptr_t)b->address + bt_region_span(region, b) <= (uintptr_t)a->address)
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

/* Makes one long row of rows that follow without a gap, in both places. */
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

static const struct bt_device_ops *ops_of(const struct bt_enqueue *enqueue)
{
    return enqueue->queue->device->device.ops;
}

/* `a` and `b` are the memory objects to keep alive, or NULL. */
static cl_event new_command(const struct bt_enqueue *enqueue, struct bt_command_plan plan, cl_mem a,
                            cl_mem b)
{
    plan.retained_count = (a != NULL) + (b != NULL);
    cl_event command = bt_command_new(enqueue, &plan);
    if (command && a)
        bt_command_retain(command, a);
    if (command && b)
        bt_command_retain(command, b);
    return command;
}

cl_int bt_enqueue_copy(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const struct bt_endpoint *from)
{
    struct bt_command_plan plan = {.work = ops_of(enqueue)->copy,
                                   .units = bt_region_bytes(region),
                                   .payload_size = sizeof(struct bt_copy)};
    cl_event command = new_command(enqueue, plan, to->memory, from->memory);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_copy *copy = bt_command_payload(command);
    *copy = (struct bt_copy){*region, to->pitched, from->pitched};
    join_rows(&copy->region, &copy->to, &copy->from);
    return bt_command_submit(command, enqueue);
}

cl_int bt_enqueue_fill(const struct bt_enqueue *enqueue, const struct bt_region *region,
                       const struct bt_endpoint *to, const void *pattern, size_t pattern_size)
{
    struct bt_command_plan plan = {.work = ops_of(enqueue)->fill,
                                   .units = bt_region_bytes(region),
                                   .payload_size = sizeof(struct bt_fill)};
    cl_event command = new_command(enqueue, plan, to->memory, NULL);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_fill *fill = bt_command_payload(command);
    fill->region = *region;
    fill->to = to->pitched;
    join_rows(&fill->region, &fill->to, &fill->to);
    memcpy(fill->pattern, pattern, pattern_size);
    for (size_t size = pattern_size; size < sizeof fill->pattern; size *= 2)
        memcpy(fill->pattern + size, fill->pattern, size);
    return bt_command_submit(command, enqueue);
}

cl_int bt_enqueue_map(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer)
{
    if (memory && !bt_memory_add_mapping(memory, pointer))
        return CL_OUT_OF_HOST_MEMORY;

    cl_event command = new_command(enqueue, (struct bt_command_plan){0}, memory, NULL);
    cl_int err = command ? bt_command_submit(command, enqueue) : CL_OUT_OF_HOST_MEMORY;
    if (memory && err != CL_SUCCESS)
        bt_memory_remove_mapping(memory, pointer);
    return err;
}

cl_int bt_enqueue_unmap(const struct bt_enqueue *enqueue, cl_mem memory, void *pointer)
{
    static const struct bt_work give_back = {.flags = BT_WORK_RELEASES_MEMORY};

    if (memory && !bt_memory_remove_mapping(memory, pointer))
        return bt_fail(memory->context, CL_INVALID_VALUE,
                       "%p is not a mapping of this memory object", pointer);

    cl_event command =
        new_command(enqueue, (struct bt_command_plan){.work = &give_back}, memory, NULL);
    if (command)
        return bt_command_submit(command, enqueue);

    if (memory)
        bt_memory_add_mapping(memory, pointer); /* into the room that it left */
    return CL_OUT_OF_HOST_MEMORY;
}
