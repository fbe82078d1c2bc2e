#include "scheduler/graph/graph.h"

#include "scheduler/graph/pipeline.h"
#include "scheduler/graph/preparation.h"

/* ---- Submitting ---- */

void bt_node_prepare(struct bt_node *command, struct bt_sched_queue *queue)
{
    command->queue = queue;
    if (!command->executor)
        command->executor = queue->executor;
    BT_STORE_RELAXED(&command->phase, BT_BUILDING);
    BT_STORE_RELAXED(&command->references, 3); /* the caller's, and the two of (6) */
    BT_STORE_RELAXED(&command->blockers, 1);   /* the submission itself */
    command->is_pipelined = command->executor->pipeline && command->work && command->units;
    if (command->is_pipelined)
        BT_STORE_RELAXED(&command->pipelined.obstacles, 1);
    if (command->is_pipelined && command->owner->preparation_of)
        BT_STORE_RELAXED(&command->blockers, 2);
    if (command->timed)
        command->times.submitted = bt_now();
}

void bt_node_submit(struct bt_node *command, enum bt_order order, struct bt_worklist *worklist)
{
    worklist->time = command->times.submitted;
    bt_sched_queue_append(command, order, worklist);
    bt_worklist_run(worklist);
}

/* ---- Ending and settling ---- */

/* Unlocks a node, having settled it if it has ended and nothing blocks it. The end and the last
 * blocker both lead here, and the later of the two sees the other. */
static void unlock_and_settle(struct bt_node *node, struct bt_worklist *worklist)
{
    bool ended = bt_node_has_ended(node), settles = ended && !node->blockers;
    enum bt_moment moment = settles ? BT_AT_SETTLING : BT_AT_END;
    bool is_new = ended && node->moment < moment;
    if (is_new)
        bt_node_reach(node, moment, worklist);
    bt_node_unlock(node);

    if (is_new && settles) {
        if (node->queue)
            bt_sched_queue_remove(node, worklist);
        bt_node_release(node);
    }
}

static void end(struct bt_node *node, struct bt_worklist *worklist)
{
    if (node->edge_count)
        bt_node_leave_external_events(node, worklist);
    if (node->work && node->work->finish)
        node->work->finish(node->payload, node->outcome);
    if (node->owner->preparation_of)
        bt_preparation_conclude(node, worklist);
    if (node->outcome < 0 && node->outcome != CL_CANCELLED_EXT &&
        node->fault & BT_FAULT_FIRST_IN_QUEUE && node->owner->faulted)
        node->owner->faulted(node);
    if (node == worklist->postponable)
        worklist->postponable = NULL;
    else if (node->owner->release_resources)
        node->owner->release_resources(node, NULL);
    if (node->timed && !node->started)
        node->times.started = node->times.ended = bt_now();
    /* An end that another thread reports may lie some way back. */
    worklist->time = node->timed && worklist->ops && !node->is_pipelined ? node->times.ended : 0;

    if (node->is_pipelined) {
        bt_node_retain(node);
        bt_fifo_push(&worklist->retiring, &node->ending);
    }

    assert(node->phase == BT_ENDING && !bt_node_has_ended(node)); /* (1), (2) */
    assert(node->outcome < 0 || !node->blockers);                 /* (3), (15) */
    bt_node_lock(node);
    atomic_store_explicit(&node->status, node->outcome, memory_order_release);
    unlock_and_settle(node, worklist);
}

/* A command that waits only for its turn needs no reading of the clock of its own. */
static void time_unblocking(struct bt_node *node, const struct bt_worklist *worklist)
{
    bool is_known = worklist->time && !node->edge_count;
    node->times.unblocked = BT_MAX(is_known ? worklist->time : bt_now(), node->times.submitted);
}

/* Uses up the reference that the node's blockers had. */
static void unblocked(struct bt_node *node, struct bt_worklist *worklist)
{
    if (node->owner->preparation_of && !node->is_pipelined && !bt_preparation_run(node, worklist))
        return;
    if (node->timed)
        time_unblocking(node, worklist);
    bool is_due = node->phase == BT_PENDING && !node->is_pipelined;
    if (is_due && node->work && node->units) {
        const struct bt_executor_ops *ops = node->executor->ops;
        ops->submit(node, ops == worklist->ops ? worklist->local : NULL);
        return;
    }
    if (node->is_pipelined)
        bt_pipeline_note_unblocked(node, worklist);

    /* With no reason to stop, a command without units ends CL_COMPLETE. */
    if (!is_due || !bt_node_claim_end(node, BT_PENDING, node->stop, worklist)) {
        bt_node_lock(node);
        unlock_and_settle(node, worklist);
    }
    bt_node_release(node);
}

/* Uses up the worklist's reference. */
static void eligible(struct bt_node *node, struct bt_worklist *worklist)
{
    if (!node->owner->preparation_of || bt_preparation_run(node, worklist))
        bt_pipeline_add(node, worklist);
    else
        bt_node_release(node);
}

void bt_worklist_run(struct bt_worklist *worklist)
{
    assert(!bt_node_locks_held); /* (4) */
    for (struct bt_chain *item;;) {
        if ((item = bt_fifo_pop(&worklist->steps))) {
            struct bt_step *step = BT_CONTAINER_OF(item, struct bt_step, chain);
            step->run(step, worklist);
        } else if ((item = bt_fifo_pop(&worklist->ending))) {
            end(BT_CONTAINER_OF(item, struct bt_node, ending), worklist);
        } else if ((item = bt_fifo_pop(&worklist->unblocked))) {
            unblocked(BT_CONTAINER_OF(item, struct bt_node, unblocked), worklist);
        } else if ((item = bt_fifo_pop(&worklist->retiring))) {
            bt_pipeline_retire(BT_CONTAINER_OF(item, struct bt_node, ending), worklist);
        } else if ((item = bt_fifo_pop(&worklist->eligible))) {
            eligible(BT_CONTAINER_OF(item, struct bt_node, pipelined.eligible), worklist);
        } else {
            return;
        }
    }
}
