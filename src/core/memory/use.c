#include "core/memory/use.h"

#include "core/memory/allocation.h"
#include "core/memory/copies.h"
#include "core/queue/event.h"
#include "core/queue/queue.h"

struct uses {
    struct bt_preparation preparation;
    unsigned count;
    struct bt_acquisition each[];
};

static cl_int check_reach(const struct bt_allocation *allocation, cl_device_id device)
{
    if (!allocation->home || allocation->home == device->root)
        return CL_SUCCESS;
    return bt_fail(allocation->context, CL_INVALID_OPERATION,
                   "a memory object lies in a device allocation, which only %s can reach",
                   allocation->home->device.description->name);
}

cl_int bt_memory_prepare(cl_mem memory, cl_device_id device)
{
    if (memory->address)
        return memory->root->unified ? check_reach(memory->root->unified, device) : CL_SUCCESS;
    const char *failure = bt_failure_of(device);
    if (failure)
        return bt_fail(memory->context, CL_OUT_OF_RESOURCES, "%s", failure);

    struct bt_copies *copies = memory->root->copies;
    pthread_mutex_lock(&copies->lock);
    bool has_room = bt_copies_allocate(copies, bt_memory_index(memory->context, device));
    pthread_mutex_unlock(&copies->lock);
    return has_room ? CL_SUCCESS
                    : bt_fail(memory->context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                              "%s has no room for an object of %zu bytes",
                              device->device.description->name, copies->size);
}

cl_int bt_memory_prepare_all(const cl_mem *objects, size_t count, cl_device_id device)
{
    cl_int err = CL_SUCCESS;
    for (size_t i = 0; i < count && err == CL_SUCCESS; i++)
        err = objects[i] ? bt_memory_prepare(objects[i], device) : CL_SUCCESS;
    return err;
}

static struct uses *uses_of(struct bt_preparation *preparation)
{
    return BT_CONTAINER_OF(preparation, struct uses, preparation);
}

/* All migrations start at once. The command waits for one, and then comes here again. */
static struct bt_delay acquire(struct bt_preparation *preparation, struct bt_node *command,
                               struct bt_worklist *worklist)
{
    struct uses *uses = uses_of(preparation);
    struct bt_delay delay = {0};
    for (unsigned i = 0; i < uses->count && delay.error == CL_SUCCESS; i++)
        bt_acquire(&uses->each[i], command->is_pipelined, &delay, worklist);
    return delay;
}

static void commit(struct bt_preparation *preparation, bool has_run)
{
    struct uses *uses = uses_of(preparation);
    for (unsigned i = 0; i < uses->count; i++)
        bt_commit(&uses->each[i], has_run);
}

cl_event bt_command_new_using(const struct bt_enqueue *enqueue, struct bt_command_plan *plan,
                              unsigned count)
{
    static const struct bt_preparation_ops ops = {acquire, commit};
    plan->retained_count += count;
    if (enqueue->queue->context->memory_count > 1 && count > 0)
        plan->preparation_size = sizeof(struct uses) + count * sizeof(struct bt_acquisition);

    cl_event command = bt_command_new(enqueue, plan);
    if (command && plan->preparation_size)
        bt_command_preparation(command)->ops = &ops;
    return command;
}

char *bt_command_use(cl_event command, cl_device_id device, const struct bt_memory_use *use)
{
    cl_mem memory = use->memory;
    bt_command_retain(command, memory);
    if (memory->address)
        return memory->address;

    struct uses *uses = uses_of(bt_command_preparation(command));
    size_t start = memory->root_offset + use->offset;
    if (use->size > 0)
        uses->each[uses->count++] =
            (struct bt_acquisition){.root = memory->root,
                                    .start = start,
                                    .end = start + use->size,
                                    .memory = bt_memory_index(memory->context, device),
                                    .access = use->access};
    return bt_address_on(memory, device);
}

const struct bt_acquisition *bt_acquisitions_of(cl_event command, unsigned *count)
{
    const struct uses *uses =
        command->node.owner->preparation_of ? uses_of(bt_command_preparation(command)) : NULL;
    *count = uses ? uses->count : 0;
    return uses ? uses->each : NULL;
}

char *bt_address_on(cl_mem memory, cl_device_id device)
{
    if (memory->address)
        return memory->address;
    unsigned index = bt_memory_index(memory->context, device);
    return memory->root->copies->storage[index].address + memory->root_offset;
}
