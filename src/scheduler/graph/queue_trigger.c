#include "scheduler/graph/queue_trigger.h"

#include "scheduler/graph/cancel.h"
#include "scheduler/graph/graph.h"
#include "scheduler/graph/pipeline.h"

#include <stdlib.h>

struct bt_queue_trigger {
    struct bt_watcher watcher;
    struct bt_step conclusion;
    struct bt_node *cause; /* retained until the conclusion */
    atomic_uint owners;    /* the queue, and the conclusion */

    struct bt_lock lock;          /* comes before all others */
    struct bt_sched_queue *queue; /* NULL once it has been concluded, or replaced */
};

/* What a queue keeps in place of a cause that has completed, which may be a command of its own and
 * would then keep it alive. */
static struct bt_node completed = {.status = CL_COMPLETE};

static void drop(struct bt_queue_trigger *trigger)
{
    if (--trigger->owners == 0)
        free(trigger);
}

/* Parts the trigger from its queue, having cancelled that if the cause has completed. The ends are
 * left to the worklist. */
static void act(struct bt_queue_trigger *trigger, struct bt_worklist *worklist)
{
    bt_lock(&trigger->lock);
    struct bt_sched_queue *queue = trigger->queue;
    struct bt_node *kept = NULL;
    trigger->queue = NULL;
    if (queue) {
        bool fires = trigger->cause->status == CL_COMPLETE;
        bt_sched_queue_set_cause(queue, fires ? &completed : NULL);
        if (fires)
            kept = bt_cancel_closed_queue(queue, trigger->cause, worklist);
    }
    bt_unlock(&trigger->lock);
    if (kept)
        bt_node_release(kept);
}

static void conclude(struct bt_step *step, struct bt_worklist *worklist)
{
    struct bt_queue_trigger *trigger = BT_CONTAINER_OF(step, struct bt_queue_trigger, conclusion);
    act(trigger, worklist);
    bt_node_release(trigger->cause);
    drop(trigger);
}

static void cause_ended(struct bt_watcher *watcher, BT_UNUSED struct bt_node *cause,
                        struct bt_worklist *worklist)
{
    bt_fifo_push(&worklist->steps,
                 &BT_CONTAINER_OF(watcher, struct bt_queue_trigger, watcher)->conclusion.chain);
}

/* A conclusion that is yet to come would find no queue. */
static void withdraw(struct bt_queue_trigger *trigger, struct bt_worklist *worklist)
{
    bt_lock(&trigger->lock);
    bool is_unwatched = trigger->queue && bt_node_usable(trigger->cause) &&
                        bt_node_unwatch(trigger->cause, &trigger->watcher);
    bt_unlock(&trigger->lock);
    act(trigger, worklist);
    if (is_unwatched)
        bt_fifo_push(&worklist->steps, &trigger->conclusion.chain);
    drop(trigger);
}

cl_int bt_set_queue_trigger(struct bt_sched_queue *queue, struct bt_node *cause)
{
    static const struct bt_watch watch = {BT_AT_END, cause_ended, NULL};
    struct bt_queue_trigger *trigger = cause ? malloc(sizeof *trigger) : NULL;
    if (cause && !trigger)
        return CL_OUT_OF_HOST_MEMORY;

    struct bt_worklist worklist = {0};
    bt_lock(&queue->trigger_lock);
    if (queue->trigger)
        withdraw(queue->trigger, &worklist);
    if ((queue->trigger = trigger)) {
        *trigger = (struct bt_queue_trigger){
            .conclusion.run = conclude, .cause = cause, .owners = 2, .queue = queue};
        bt_node_retain(cause);
        if (cause->is_pipelined)
            bt_pipeline_mark_trigger(cause, &worklist);
    }
    bt_sched_queue_set_cause(queue, cause);
    if (trigger)
        bt_node_watch(cause, &trigger->watcher, &watch, &worklist);
    bt_unlock(&queue->trigger_lock);
    bt_worklist_run(&worklist);
    return CL_SUCCESS;
}
