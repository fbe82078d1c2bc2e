#include "core/memory/unified.h"

#include "core/queue/event.h"
#include "core/queue/queue.h"
#include "devices/transfer.h"

static bool may_use(cl_event command, const struct bt_allocation *allocation)
{
    const void *retained;
    for (unsigned i = 0; (retained = bt_command_retained(command, i)); i++)
        if (retained == allocation)
            return true;
    return bt_command_is_indirect(command);
}

cl_int bt_wait_for_users(struct bt_allocation *allocation)
{
    struct bt_buffer list = {0};
    bt_list_unsettled(allocation->context, &list);
    struct bt_node **commands = (struct bt_node **)list.data;
    for (size_t i = 0; i < list.size / sizeof *commands; i++) {
        if (!list.failed && may_use(bt_event_of(commands[i]), allocation))
            bt_wait(commands[i], BT_AT_END);
        bt_node_release(commands[i]);
    }
    cl_int err = list.failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
    bt_buffer_free(&list);
    return err;
}

cl_int bt_enqueue_prefetch(const struct bt_enqueue *enqueue, const void *start, size_t size,
                           bool to_host)
{
    struct bt_allocation *allocation = bt_find_unified(enqueue->queue->context, start);
    struct bt_command_plan plan = {.payload_size = sizeof(struct bt_prefetch), .retained_count = 1};
    if (allocation && allocation->is_managed) {
        plan.work = enqueue->queue->device->device.kind->prefetch;
        plan.units = plan.work ? BT_MIN(size, bt_bytes_after(allocation, start)) : 0;
    }
    cl_event command = bt_command_new(enqueue, &plan);
    if (command) {
        *(struct bt_prefetch *)bt_command_payload(command) =
            (struct bt_prefetch){start, plan.units, to_host};
        if (allocation)
            bt_command_retain(command, allocation);
    }
    bt_drop_allocation(allocation);
    return command ? bt_command_submit(command, enqueue) : CL_OUT_OF_HOST_MEMORY;
}
