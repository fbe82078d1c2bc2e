/* (8) A list is cancelled in two passes. The first only marks the nodes that have not started,
 *     which ends nothing and so unblocks nothing. The second ends them, and stops running ones.
 *
 * Programs free memory when a marker has ended. So cancelling a whole queue only notes the status
 * with which such a command will end, once it is unblocked. */
#include "scheduler/graph/cancel.h"

#include "scheduler/graph/graph.h"
#include "scheduler/graph/observer.h"
#include "scheduler/graph/pipeline.h"

#include <stdlib.h>

static void end_or_stop(struct bt_node *node, struct bt_worklist *worklist)
{
    assert(node->phase > BT_HANDED_OVER || bt_node_flags(node) & BT_WORK_IS_MARKER); /* (8) */
    if (bt_node_claim_end(node, BT_CANCEL_PENDING, CL_CANCELLED_EXT, worklist) ||
        node->phase != BT_STARTED)
        return;
    /* The lock waits out a start that is under way, so that the canceller sees CL_RUNNING. */
    bt_node_lock(node);
    bt_node_stop(node, CL_CANCELLED_EXT);
    bt_node_unlock(node);
    node->executor->ops->interrupt(node, worklist);
}

static void announce(const struct bt_node_list *nodes, struct bt_node *cause, bool with_queue)
{
    for (size_t i = 0; bt_observer && i < nodes->count; i++)
        if (bt_node_is_cancellable(bt_node_at(nodes, i)))
            bt_observer->cancels(bt_node_at(nodes, i), cause, with_queue);
}

static void mark_cancel_pending(struct bt_node *node, bool with_queue)
{
    if (with_queue)
        node->is_cancelled_with_queue = true;
    if (with_queue && bt_node_flags(node) & BT_WORK_IS_MARKER)
        bt_node_stop(node, CL_CANCELLED_EXT);
    else if (bt_node_is_cancellable(node) && node->is_pipelined)
        bt_pipeline_mark_cancel_pending(node);
    else if (bt_node_is_cancellable(node))
        bt_node_advance(node, BT_PENDING, BT_CANCEL_PENDING);
}

static void cancel(const struct bt_node_list *nodes, bool with_queue, struct bt_worklist *worklist)
{
    for (size_t i = 0; i < nodes->count; i++)
        mark_cancel_pending(bt_node_at(nodes, i), with_queue);
    for (size_t i = 0; i < nodes->count; i++)
        if (bt_node_is_cancellable(bt_node_at(nodes, i)))
            end_or_stop(bt_node_at(nodes, i), worklist);
}

static void cancel_now(const struct bt_node_list *nodes, struct bt_node *cause, bool with_queue)
{
    announce(nodes, cause, with_queue);
    /* A callback that this sets off may release the caller's references. */
    for (size_t i = 0; i < nodes->count; i++)
        bt_node_retain(bt_node_at(nodes, i));

    struct bt_worklist worklist = {0};
    cancel(nodes, with_queue, &worklist);
    bt_worklist_run(&worklist);

    /* Another thread may have claimed an end first. It waits for nothing before publishing. */
    for (size_t i = 0; i < nodes->count; i++) {
        struct bt_node *node = bt_node_at(nodes, i);
        if (node->phase == BT_ENDING && !node->started)
            bt_wait(node, BT_AT_END);
        bt_node_release(node);
    }
}

void bt_cancel(const struct bt_node_list *nodes)
{
    cancel_now(nodes, NULL, false);
}

static struct bt_node_list list_of(struct bt_node **nodes, size_t count)
{
    return (struct bt_node_list){.owners = (void **)nodes, .count = count};
}

static void release_all(struct bt_node **nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bt_node_release(nodes[i]);
}

static cl_int cancel_snapshot(struct bt_node **nodes, size_t count, bool with_queue)
{
    if (!nodes)
        return CL_OUT_OF_HOST_MEMORY;
    struct bt_node_list list = list_of(nodes, count);
    cancel_now(&list, NULL, with_queue);
    release_all(nodes, count);
    free(nodes);
    return CL_SUCCESS;
}

cl_int bt_cancel_queue(struct bt_sched_queue *queue)
{
    size_t count;
    struct bt_node **commands = bt_sched_queue_snapshot(queue, &count);
    return cancel_snapshot(commands, count, true);
}

cl_int bt_cancel_set(struct bt_set *set)
{
    size_t count;
    struct bt_node **members = bt_set_snapshot(set, &count);
    return cancel_snapshot(members, count, false);
}

static void cancel_with_queue(struct bt_node **commands, size_t count, struct bt_node *cause,
                              struct bt_node **kept, struct bt_worklist *worklist)
{
    struct bt_node_list list = list_of(commands, count);
    announce(&list, cause, true);
    cancel(&list, true, worklist);
    if (count && !*kept)
        bt_node_retain(*kept = commands[0]);
    release_all(commands, count);
}

static bool is_untouched(const struct bt_node *command)
{
    return bt_node_is_cancellable(command) && command->phase != BT_ENDING && !command->stop;
}

/* Without memory it goes from the last command to the first, which keeps (8) too: a command waits
 * only for earlier ones. */
struct bt_node *bt_cancel_closed_queue(struct bt_sched_queue *queue, struct bt_node *cause,
                                       struct bt_worklist *worklist)
{
    size_t count;
    struct bt_node *few[64], *kept = NULL, **commands = bt_sched_queue_snapshot(queue, &count);
    if (commands)
        cancel_with_queue(commands, count, cause, &kept, worklist);
    while (!commands && (count = bt_sched_queue_last(queue, is_untouched, few, BT_COUNT(few))))
        cancel_with_queue(few, count, cause, &kept, worklist);
    free(commands);
    return kept;
}

/* ---- Triggers ---- */

struct waiter {
    struct bt_watcher watcher;
    struct trigger *trigger;
};

/* What bt_cancel_on() leaves behind. It retains and watches `count` targets and then the cause,
 * and is decided when the cause ends or the last target does. */
struct trigger {
    struct bt_step conclusion;
    size_t count;
    atomic_size_t targets_left;
    atomic_bool decided;
    atomic_uint delays; /* of the conclusion: being undecided, and being set up */
    struct bt_node **nodes;
    struct waiter waiters[];
};

static void conclude(struct bt_step *step, struct bt_worklist *worklist)
{
    struct trigger *trigger = BT_CONTAINER_OF(step, struct trigger, conclusion);
    struct bt_node_list targets = list_of(trigger->nodes, trigger->count);
    if (trigger->nodes[trigger->count]->status == CL_COMPLETE) {
        announce(&targets, trigger->nodes[trigger->count], false);
        cancel(&targets, false, worklist);
    }
    for (size_t i = 0; i <= trigger->count; i++) {
        bt_node_unwatch(trigger->nodes[i], &trigger->waiters[i].watcher);
        bt_node_release(trigger->nodes[i]);
    }
    free(trigger);
}

static void end_delay(struct trigger *trigger, struct bt_worklist *worklist)
{
    if (atomic_fetch_sub(&trigger->delays, 1) == 1)
        bt_fifo_push(&worklist->steps, &trigger->conclusion.chain);
}

static void watched_node_ended(struct bt_watcher *watcher, struct bt_node *node,
                               struct bt_worklist *worklist)
{
    struct trigger *trigger = BT_CONTAINER_OF(watcher, struct waiter, watcher)->trigger;
    bool decides = node == trigger->nodes[trigger->count] || --trigger->targets_left == 0;
    if (decides && !atomic_exchange(&trigger->decided, true))
        end_delay(trigger, worklist);
}

cl_int bt_cancel_on(const struct bt_node_list *nodes, struct bt_node *cause)
{
    static const struct bt_watch watch = {BT_AT_END, watched_node_ended, NULL};
    if (cause->status == CL_COMPLETE) {
        cancel_now(nodes, cause, false);
        return CL_SUCCESS;
    }

    size_t count = nodes->count;
    struct trigger *trigger =
        malloc(sizeof *trigger + (count + 1) * (sizeof *trigger->waiters + sizeof *trigger->nodes));
    if (!trigger)
        return CL_OUT_OF_HOST_MEMORY;
    *trigger = (struct trigger){
        .conclusion.run = conclude,
        .count = count,
        .targets_left = count,
        .delays = 2,
        .nodes = (struct bt_node **)&trigger->waiters[count + 1],
    };
    for (size_t i = 0; i <= count; i++)
        bt_node_retain(trigger->nodes[i] = i < count ? bt_node_at(nodes, i) : cause);

    struct bt_worklist worklist = {0};
    if (cause->is_pipelined)
        bt_pipeline_mark_trigger(cause, &worklist);
    for (size_t i = 0; i <= count; i++) {
        trigger->waiters[i].trigger = trigger;
        bt_node_watch(trigger->nodes[i], &trigger->waiters[i].watcher, &watch, &worklist);
    }
    end_delay(trigger, &worklist);
    bt_worklist_run(&worklist);
    return CL_SUCCESS;
}
