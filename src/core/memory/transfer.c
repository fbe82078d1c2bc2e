#include "core/memory/transfer.h"

#include "core/queue/queue.h"

#include <string.h>

size_t bt_box_span(const struct bt_box *box, const struct bt_place *place)
{
    size_t slice = bt_saturating_mad(box->size[1] - 1, place->row_pitch, box->size[0]);
    return bt_saturating_mad(box->size[2] - 1, place->slice_pitch, slice);
}

static uintptr_t row_start(const struct bt_box *box, const struct bt_place *place, size_t row)
{
    return (uintptr_t)bt_address_in(place, (size_t[]){0, row % box->size[1], row / box->size[1]});
}

bool bt_boxes_overlap(const struct bt_box *box, const struct bt_place *a, const struct bt_place *b)
{
    if ((uintptr_t)a->address + bt_box_span(box, a) <= (uintptr_t)b->address ||
        (uintptr_t)b->address + bt_box_span(box, b) <= (uintptr_t)a->address)
        return false;

    /* Interleaved: merge the two ascending lists of rows. */
    size_t row_count = box->size[1] * box->size[2];
    for (size_t a_row = 0, b_row = 0; a_row < row_count && b_row < row_count;) {
        uintptr_t a_start = row_start(box, a, a_row), b_start = row_start(box, b, b_row);
        if (a_start + box->size[0] <= b_start)
            a_row++;
        else if (b_start + box->size[0] <= a_start)
            b_row++;
        else
            return true;
    }
    return false;
}

/* Makes one long row of rows that follow without a gap, in both places. */
static void join_rows(struct bt_box *box, struct bt_place *a, struct bt_place *b)
{
    for (int round = 0; round < 2; round++) {
        if (box->size[1] > 1 && (a->row_pitch != box->size[0] || b->row_pitch != box->size[0]))
            return;
        *box = (struct bt_box){{box->size[0] * box->size[1], box->size[2], 1}};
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
    plan.hold_count = (a != NULL) + (b != NULL);
    cl_event command = bt_command_new(enqueue, &plan);
    if (command && a)
        bt_command_hold(command, a);
    if (command && b)
        bt_command_hold(command, b);
    return command;
}

cl_int bt_enqueue_copy(const struct bt_enqueue *enqueue, const struct bt_box *box,
                       const struct bt_side *to, const struct bt_side *from)
{
    struct bt_command_plan plan = {.work = ops_of(enqueue)->copy,
                                   .units = bt_box_bytes(box),
                                   .payload_size = sizeof(struct bt_copy)};
    cl_event command = new_command(enqueue, plan, to->memory, from->memory);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_copy *copy = bt_command_payload(command);
    *copy = (struct bt_copy){*box, to->place, from->place};
    join_rows(&copy->box, &copy->to, &copy->from);
    return bt_command_submit(command, enqueue);
}

cl_int bt_enqueue_fill(const struct bt_enqueue *enqueue, const struct bt_box *box,
                       const struct bt_side *to, const void *pattern, size_t pattern_size)
{
    struct bt_command_plan plan = {.work = ops_of(enqueue)->fill,
                                   .units = bt_box_bytes(box),
                                   .payload_size = sizeof(struct bt_fill)};
    cl_event command = new_command(enqueue, plan, to->memory, NULL);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_fill *fill = bt_command_payload(command);
    fill->box = *box;
    fill->to = to->place;
    join_rows(&fill->box, &fill->to, &fill->to);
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
    static const struct bt_work give_back = {.flags = BT_WORK_GIVES_BACK};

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
