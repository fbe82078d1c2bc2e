#include "scheduler/graph/pipeline.h"

#include "scheduler/graph/edge.h"

void bt_executor_keep_order(struct bt_executor *executor, struct bt_pipeline *pipeline,
                            unsigned window)
{
    assert(window > 0 && executor->ops->recall);
    *pipeline = (struct bt_pipeline){.executor = executor, .window = window};
    for (int priority = 0; priority < BT_PRIORITIES; priority++)
        bt_ring_init(&pipeline->eligible[priority]);
    bt_ring_init(&pipeline->admitted);
    executor->pipeline = pipeline;
}

static struct bt_pipeline *lock_pipeline_of(const struct bt_node *command)
{
    assert(!bt_node_locks_held); /* (5) */
    struct bt_pipeline *pipeline = command->executor->pipeline;
    bt_lock(&pipeline->lock);
    return pipeline;
}

/* ---- Under the pipeline's lock ---- */

/* The command after `link` in a list, or NULL. */
static struct bt_node *command_after(const struct bt_link *list, const struct bt_link *link)
{
    return link->next == list ? NULL : BT_CONTAINER_OF(link->next, struct bt_node, pipelined.link);
}

static struct bt_node *next_admitted(struct bt_pipeline *pipeline, const struct bt_node *last)
{
    return command_after(&pipeline->admitted, last ? &last->pipelined.link : &pipeline->admitted);
}

static struct bt_node *most_urgent(struct bt_pipeline *pipeline)
{
    struct bt_node *command = NULL;
    for (int priority = BT_PRIORITIES - 1; priority >= 0 && !command; priority--)
        command = command_after(&pipeline->eligible[priority], &pipeline->eligible[priority]);
    return command;
}

static void admit(struct bt_pipeline *pipeline, struct bt_node *command,
                  struct bt_worklist *worklist)
{
    bt_ring_remove(&command->pipelined.link);
    bt_ring_append(&pipeline->admitted, &command->pipelined.link);
    pipeline->admitted_count++;

    bt_node_lock(command);
    command->pipelined.is_admitted = true;
    bt_node_clear_edges(command, worklist);
    bt_node_unlock(command);
    bt_sched_queue_pass_turn(command, worklist);
}

/* Returns whether the commands behind this one may be handed over too. */
static bool hand_over(struct bt_pipeline *pipeline, struct bt_node *command)
{
    if (command->phase == BT_PENDING && bt_node_advance(command, BT_PENDING, BT_HANDED_OVER)) {
        pipeline->is_draining = false;
        pipeline->executor->ops->submit(command, NULL);
    }
    enum bt_phase phase = command->phase;
    return (phase == BT_HANDED_OVER || phase == BT_STARTED) && !pipeline->is_draining &&
           !command->pipelined.is_trigger;
}

static void feed(struct bt_pipeline *pipeline, struct bt_worklist *worklist)
{
    struct bt_node *command;
    while (pipeline->admitted_count < pipeline->window && (command = most_urgent(pipeline)))
        admit(pipeline, command, worklist);
    for (command = NULL; (command = next_admitted(pipeline, command));)
        if (!hand_over(pipeline, command))
            break;
}

static void recall(struct bt_pipeline *pipeline)
{
    pipeline->executor->ops->recall(pipeline->executor);
    pipeline->is_draining = true;
    for (struct bt_node *command = NULL; (command = next_admitted(pipeline, command));)
        bt_node_advance(command, BT_HANDED_OVER, BT_PENDING);
}

static void end_if_over(struct bt_node *command, struct bt_worklist *worklist)
{
    if (!command->pipelined.is_reported || !command->pipelined.is_unblocked)
        return;
    command->times.unblocked = BT_MIN(command->times.unblocked, command->times.started);
    bt_node_claim_end(command, BT_STARTED, command->outcome, worklist);
}

/* ---- What the graph calls ---- */

void bt_pipeline_add(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_pipeline *pipeline = lock_pipeline_of(command);
    if (command->phase == BT_PENDING) {
        bt_ring_append(&pipeline->eligible[command->queue->priority], &command->pipelined.link);
        feed(pipeline, worklist);
    }
    bt_unlock(&pipeline->lock);
    bt_node_release(command);
}

void bt_pipeline_retire(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_pipeline *pipeline = lock_pipeline_of(command);
    if (command->pipelined.link.next)
        bt_ring_remove(&command->pipelined.link);
    if (command->pipelined.is_admitted) {
        pipeline->admitted_count--;
        feed(pipeline, worklist);
    }
    bt_unlock(&pipeline->lock);
    bt_node_release(command);
}

void bt_pipeline_note_unblocked(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_pipeline *pipeline = lock_pipeline_of(command);
    command->pipelined.is_unblocked = true;
    end_if_over(command, worklist);
    bt_unlock(&pipeline->lock);
}

void bt_pipeline_note_end(struct bt_node *command, cl_int status, struct bt_worklist *worklist)
{
    struct bt_pipeline *pipeline = lock_pipeline_of(command);
    if (status != CL_COMPLETE)
        recall(pipeline);
    command->outcome = status;
    command->pipelined.is_reported = true;
    end_if_over(command, worklist);
    bt_unlock(&pipeline->lock);
}

void bt_pipeline_mark_cancel_pending(struct bt_node *command)
{
    /* Whether or not it has begun, its retirement will feed the pipeline again. */
    struct bt_pipeline *pipeline = lock_pipeline_of(command);
    if (command->phase == BT_HANDED_OVER)
        recall(pipeline);
    bt_node_advance(command, BT_PENDING, BT_CANCEL_PENDING);
    bt_unlock(&pipeline->lock);
}

void bt_pipeline_mark_trigger(struct bt_node *command, struct bt_worklist *worklist)
{
    struct bt_pipeline *pipeline = lock_pipeline_of(command);
    command->pipelined.is_trigger = true;
    bool is_listed = command->pipelined.is_admitted && command->pipelined.link.next;
    const struct bt_node *next = is_listed ? next_admitted(pipeline, command) : NULL;
    if (next && next->phase != BT_PENDING) {
        recall(pipeline);
        feed(pipeline, worklist);
    }
    bt_unlock(&pipeline->lock);
}
