#include "scheduler/graph/preparation.h"

/* Under the preparation's lock. */
static void finish(struct bt_preparation *preparation, struct bt_node *command,
                   struct bt_worklist *worklist)
{
    if (!preparation->is_over && command->is_pipelined)
        bt_node_unblock(command, worklist);
    preparation->is_over = true;
}

bool bt_preparation_run(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_preparation *preparation = command->owner->preparation_of(command);
    struct bt_delay delay = {0};

    /* Once the edge is there, another thread may take the command on, to its destruction. */
    bt_node_retain(command);
    bt_lock(&preparation->lock);
    if (!preparation->is_over && command->phase == BT_PENDING && !command->stop)
        delay = preparation->ops->run(preparation, command, worklist);
    if (delay.error != CL_SUCCESS)
        bt_node_fault(command, delay.error, worklist);
    if (delay.command)
        bt_node_block_again(command, &preparation->edge, delay.command,
                            delay.is_part ? BT_PART_EDGE : BT_ORDER_EDGE, worklist);
    else
        finish(preparation, command, worklist);
    bt_unlock(&preparation->lock);
    bt_node_release(command);

    if (delay.command)
        bt_node_release(delay.command);
    return !delay.command;
}

void bt_preparation_conclude(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_preparation *preparation = command->owner->preparation_of(command);
    bt_lock(&preparation->lock);
    finish(preparation, command, worklist);
    bt_unlock(&preparation->lock);
    preparation->ops->conclude(preparation, command->started || command->outcome == CL_COMPLETE);
}
