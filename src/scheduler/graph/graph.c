#include "scheduler/graph/graph.h"

#include "scheduler/graph/queue.h"
#include "scheduler/pool/pool.h"

/* ---- Edges ---- */

static struct bt_node *target_of(struct bt_watcher *watcher)
{
    return BT_CONTAINER_OF(watcher, struct bt_edge, watcher)->target;
}

static void source_settled(struct bt_watcher *watcher, struct bt_node *source,
                           struct bt_worklist *worklist)
{
    (void)source;
    bt_node_unblock(target_of(watcher), worklist);
}

static void fail(struct bt_node *target, cl_int status, struct bt_worklist *worklist)
{
    /* Noted first, for the submitting thread to find if the target is still BUILDING. */
    bt_node_stop(target, status);
    bt_node_claim_end(target, BT_PENDING, target->stop, worklist);
}

static void source_failed(struct bt_watcher *watcher, struct bt_node *source,
                          struct bt_worklist *worklist)
{
    struct bt_node *target = target_of(watcher);
    if (source->status != CL_CANCELLED_EXT) {
        if (source->fault)
            target->fault |=
                BT_FAULT_FOLLOWS | (source->queue != target->queue ? BT_FAULT_FIRST_IN_QUEUE : 0);
        fail(target, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, worklist);
    } else if (!(bt_node_flags(target) & BT_WORK_RELEASES_MEMORY)) {
        fail(target, CL_CANCELLED_EXT, worklist);
    }
}

static void part_failed(struct bt_watcher *watcher, struct bt_node *part,
                        struct bt_worklist *worklist)
{
    target_of(watcher)->fault = BT_FAULT_FOLLOWS | BT_FAULT_FIRST_IN_QUEUE;
    fail(target_of(watcher), part->status, worklist);
}

static const struct bt_watch edge_watches[] = {
    [BT_ORDER_EDGE] = {BT_AT_SETTLING, source_settled, NULL},
    [BT_WAIT_EDGE] = {BT_AT_SETTLING, source_settled, source_failed},
    [BT_PART_EDGE] = {BT_AT_SETTLING, source_settled, part_failed},
};

void bt_node_add_edge(struct bt_node *command, struct bt_node *source, enum bt_edge_kind kind,
                      struct bt_worklist *worklist)
{
    if (source->status == CL_COMPLETE)
        return;
    struct bt_edge *edge = &command->edges[command->edge_count++];
    edge->target = command;
    edge->external = source->queue ? NULL : source;
    if (edge->external)
        bt_node_retain(edge->external);
    atomic_fetch_add(&command->blockers, 1);
    bt_node_watch(source, &edge->watcher, &edge_watches[kind], worklist);
}

/* External events do not delay settling, so a command that ends stops waiting for them. */
static void leave_external_events(struct bt_node *node, struct bt_worklist *worklist)
{
    for (struct bt_edge *edge = node->edges; edge != node->edges + node->edge_count; edge++) {
        if (!edge->external)
            continue;
        if (bt_node_unwatch(edge->external, &edge->watcher))
            bt_node_unblock(node, worklist);
        bt_node_release(edge->external);
    }
}

void bt_node_unblock(struct bt_node *node, struct bt_worklist *worklist)
{
    if (atomic_fetch_sub(&node->blockers, 1) == 1)
        bt_fifo_push(&worklist->unblocked, &node->task.chain);
}

/* ---- Ending and settling ---- */

bool bt_node_claim_end(struct bt_node *node, enum bt_phase from, cl_int status,
                       struct bt_worklist *worklist)
{
    if (!bt_node_advance(node, from, BT_ENDING))
        return false;
    /* The worklist needs a reference. A command's own lasts until it settles, which for all that
     * anyone else can tell is not before its status has been published. */
    if (!node->queue)
        bt_node_retain(node);
    node->outcome = status;
    bt_fifo_push(&worklist->ending, &node->ending);
    return true;
}

/* Unlocks a node, having settled it if it has ended and nothing blocks it. The end and the last
 * blocker both lead here, and the later of the two sees the other. */
static void unlock_and_settle(struct bt_node *node, struct bt_worklist *worklist)
{
    bool ended = bt_node_has_ended(node), settles = ended && !node->blockers;
    enum bt_moment moment = settles ? BT_AT_SETTLING : BT_AT_END;
    bool is_new = ended && node->moment < moment;
    if (is_new)
        bt_node_reach(node, moment, worklist);
    bt_unlock(&node->lock);

    if (is_new && settles) {
        if (node->queue)
            bt_sched_queue_remove(node, worklist);
        bt_node_release(node);
    }
}

static void end(struct bt_node *node, struct bt_worklist *worklist)
{
    if (node->edge_count)
        leave_external_events(node, worklist);
    if (node->work && node->work->finish)
        node->work->finish(node->payload, node->outcome);
    if (node->outcome < 0 && node->outcome != CL_CANCELLED_EXT &&
        node->fault & BT_FAULT_FIRST_IN_QUEUE && node->owner->faulted)
        node->owner->faulted(node);
    if (node == worklist->postponable)
        worklist->postponable = NULL;
    else if (node->owner->release_resources)
        node->owner->release_resources(node, NULL);
    if (node->timed && !node->started)
        node->times.started = node->times.ended = bt_now();
    worklist->time = node->timed ? node->times.ended : 0;

    bt_lock(&node->lock);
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
    if (node->timed)
        time_unblocking(node, worklist);
    if (node->work && node->units && node->phase == BT_PENDING) {
        node->task = (struct bt_task){.node = node, .end = node->units};
        bt_pool_submit(&node->task, worklist->worker);
        return;
    }
    /* With no reason to stop, that is CL_COMPLETE. */
    if (!bt_node_claim_end(node, BT_PENDING, node->stop, worklist)) {
        bt_lock(&node->lock);
        unlock_and_settle(node, worklist);
    }
    bt_node_release(node);
}

void bt_worklist_run(struct bt_worklist *worklist)
{
    for (struct bt_chain *item;;) {
        if ((item = bt_fifo_pop(&worklist->steps))) {
            struct bt_step *step = BT_CONTAINER_OF(item, struct bt_step, chain);
            step->run(step, worklist);
        } else if ((item = bt_fifo_pop(&worklist->ending))) {
            end(BT_CONTAINER_OF(item, struct bt_node, ending), worklist);
        } else if ((item = bt_fifo_pop(&worklist->unblocked))) {
            unblocked(BT_CONTAINER_OF(item, struct bt_node, task.chain), worklist);
        } else {
            return;
        }
    }
}

/* ---- Running ---- */

bool bt_node_enter(struct bt_node *node, uint64_t now)
{
    bt_lock(&node->lock);
    if (bt_node_advance(node, BT_PENDING, BT_STARTED)) {
        node->started = true;
        if (node->timed)
            node->times.started = node->times.ended = BT_MAX(now, node->times.unblocked);
        BT_STORE_RELAXED(&node->status, CL_RUNNING);
        bt_node_reach(node, BT_AT_START, NULL);
    }
    bool enters = node->phase == BT_STARTED && !node->stop;
    if (enters)
        BT_STORE_RELAXED(&node->runners, node->runners + 1);
    bt_unlock(&node->lock);
    return enters;
}

uint64_t bt_node_run(struct bt_node *node, struct bt_chunk *chunk)
{
    uint64_t claimed = chunk->count;
    chunk->stop = &node->stop;
    cl_int result = node->work->run(node->payload, chunk);
    if (result < 0) {
        node->fault = BT_FAULT_FOLLOWS | BT_FAULT_FIRST_IN_QUEUE;
        node->stop = result;
    } else if (chunk->count < claimed) {
        bt_node_stop(node, CL_CANCELLED_EXT);
    }
    return result < 0 ? 0 : chunk->count;
}

void bt_node_leave(struct bt_node *node, uint64_t units_done, uint64_t now,
                   struct bt_worklist *worklist)
{
    bt_lock(&node->lock);
    if (node->timed)
        node->times.ended = BT_MAX(node->times.ended, now);
    BT_STORE_RELAXED(&node->done, node->done + units_done);
    BT_STORE_RELAXED(&node->runners, node->runners - 1);
    bt_node_end_if_over(node, worklist);
    bt_unlock(&node->lock);
}

void bt_node_end_if_over(struct bt_node *node, struct bt_worklist *worklist)
{
    cl_int reason = node->stop;
    bool whole = node->done == node->units;
    if (node->runners || (!whole && !reason))
        return;
    /* A cancellation that came too late to cut anything short has no effect. */
    bool completes = whole && (!reason || reason == CL_CANCELLED_EXT);
    bt_node_claim_end(node, BT_STARTED, completes ? CL_COMPLETE : reason, worklist);
}
