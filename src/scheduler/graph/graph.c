#include "scheduler/graph/graph.h"

#include "scheduler/graph/queue.h"
#include "scheduler/pool/pool.h"

/* ---- Edges ---- */

static struct bt_node *target_of(struct bt_watcher *watcher)
{
    return BT_CONTAINER_OF(watcher, struct bt_edge, watcher)->target;
}

static void source_settled(struct bt_watcher *watcher, struct bt_node *source, struct bt_wave *wave)
{
    (void)source;
    bt_node_unblock(target_of(watcher), wave);
}

static void fail(struct bt_node *target, cl_int status, struct bt_wave *wave)
{
    /* Noted first, for the submitting thread to find if the target is still BUILDING. */
    bt_node_stop(target, status);
    bt_node_claim_end(target, BT_PENDING, target->stop, wave);
}

static void source_failed(struct bt_watcher *watcher, struct bt_node *source, struct bt_wave *wave)
{
    struct bt_node *target = target_of(watcher);
    if (source->status != CL_CANCELLED_EXT) {
        if (source->fault)
            target->fault |=
                BT_FAULT_FOLLOWS | (source->lane != target->lane ? BT_FAULT_IS_NEWS : 0);
        fail(target, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, wave);
    } else if (!(bt_node_flags(target) & BT_WORK_GIVES_BACK)) {
        fail(target, CL_CANCELLED_EXT, wave);
    }
}

static void part_failed(struct bt_watcher *watcher, struct bt_node *part, struct bt_wave *wave)
{
    target_of(watcher)->fault = BT_FAULT_FOLLOWS | BT_FAULT_IS_NEWS;
    fail(target_of(watcher), part->status, wave);
}

static const struct bt_watch edge_watches[] = {
    [BT_ORDER_EDGE] = {BT_AT_SETTLING, source_settled, NULL},
    [BT_WAIT_EDGE] = {BT_AT_SETTLING, source_settled, source_failed},
    [BT_PART_EDGE] = {BT_AT_SETTLING, source_settled, part_failed},
};

void bt_node_add_edge(struct bt_node *command, struct bt_node *source, enum bt_edge_kind kind,
                      struct bt_wave *wave)
{
    if (source->status == CL_COMPLETE)
        return;
    struct bt_edge *edge = &command->edges[command->edge_count++];
    edge->target = command;
    edge->gate = source->lane ? NULL : source;
    if (edge->gate)
        bt_node_retain(edge->gate);
    atomic_fetch_add(&command->blockers, 1);
    bt_node_watch(source, &edge->watcher, &edge_watches[kind], wave);
}

/* Gates do not delay settling, so a command that ends stops waiting for them. */
static void leave_gates(struct bt_node *node, struct bt_wave *wave)
{
    for (struct bt_edge *edge = node->edges; edge != node->edges + node->edge_count; edge++) {
        if (!edge->gate)
            continue;
        if (bt_node_unwatch(edge->gate, &edge->watcher))
            bt_node_unblock(node, wave);
        bt_node_release(edge->gate);
    }
}

void bt_node_unblock(struct bt_node *node, struct bt_wave *wave)
{
    if (atomic_fetch_sub(&node->blockers, 1) == 1)
        bt_fifo_push(&wave->unblocked, &node->share.chain);
}

/* ---- Ending and settling ---- */

bool bt_node_claim_end(struct bt_node *node, enum bt_phase from, cl_int status,
                       struct bt_wave *wave)
{
    if (!bt_node_advance(node, from, BT_ENDING))
        return false;
    /* The wave needs a reference. A command's own lasts until it settles, which for all that anyone
     * else can tell is not before its status has been published. */
    if (!node->lane)
        bt_node_retain(node);
    node->outcome = status;
    bt_fifo_push(&wave->ending, &node->ending);
    return true;
}

/* Unlocks a node, having settled it if it has ended and nothing blocks it. The end and the last
 * blocker both lead here, and the later of the two sees the other. */
static void unlock_and_settle(struct bt_node *node, struct bt_wave *wave)
{
    bool ended = bt_node_has_ended(node), settles = ended && !node->blockers;
    enum bt_moment moment = settles ? BT_AT_SETTLING : BT_AT_END;
    bool is_news = ended && node->moment < moment;
    if (is_news)
        bt_node_reach(node, moment, wave);
    bt_unlock(&node->lock);

    if (is_news && settles) {
        if (node->lane)
            bt_lane_remove(node, wave);
        bt_node_release(node);
    }
}

static void end(struct bt_node *node, struct bt_wave *wave)
{
    if (node->edge_count)
        leave_gates(node, wave);
    if (node->work && node->work->finish)
        node->work->finish(node->payload, node->outcome);
    if (node->outcome < 0 && node->outcome != CL_CANCELLED_EXT && node->fault & BT_FAULT_IS_NEWS &&
        node->owner->faulted)
        node->owner->faulted(node);
    if (node == wave->postponable)
        wave->postponable = NULL;
    else if (node->owner->let_go)
        node->owner->let_go(node, NULL);
    if (node->timed && !node->started)
        node->times.started = node->times.ended = bt_now();
    wave->time = node->timed ? node->times.ended : 0;

    bt_lock(&node->lock);
    atomic_store_explicit(&node->status, node->outcome, memory_order_release);
    unlock_and_settle(node, wave);
}

/* A command that waits only for its turn needs no reading of the clock of its own. */
static void time_unblocking(struct bt_node *node, const struct bt_wave *wave)
{
    bool is_known = wave->time && !node->edge_count;
    node->times.unblocked = BT_MAX(is_known ? wave->time : bt_now(), node->times.submitted);
}

/* Uses up the reference that the node's blockers had. */
static void unblocked(struct bt_node *node, struct bt_wave *wave)
{
    if (node->timed)
        time_unblocking(node, wave);
    if (node->work && node->units && node->phase == BT_PENDING) {
        node->share = (struct bt_share){.node = node, .end = node->units};
        bt_crew_submit(&node->share, wave->worker);
        return;
    }
    /* With no reason to stop, that is CL_COMPLETE. */
    if (!bt_node_claim_end(node, BT_PENDING, node->stop, wave)) {
        bt_lock(&node->lock);
        unlock_and_settle(node, wave);
    }
    bt_node_release(node);
}

void bt_wave_run(struct bt_wave *wave)
{
    for (struct bt_chain *item;;) {
        if ((item = bt_fifo_pop(&wave->steps))) {
            struct bt_step *step = BT_CONTAINER_OF(item, struct bt_step, chain);
            step->run(step, wave);
        } else if ((item = bt_fifo_pop(&wave->ending))) {
            end(BT_CONTAINER_OF(item, struct bt_node, ending), wave);
        } else if ((item = bt_fifo_pop(&wave->unblocked))) {
            unblocked(BT_CONTAINER_OF(item, struct bt_node, share.chain), wave);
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
        BT_POKE(&node->status, CL_RUNNING);
        bt_node_reach(node, BT_AT_START, NULL);
    }
    bool enters = node->phase == BT_STARTED && !node->stop;
    if (enters)
        BT_POKE(&node->runners, node->runners + 1);
    bt_unlock(&node->lock);
    return enters;
}

uint64_t bt_node_run(struct bt_node *node, struct bt_slice *slice)
{
    uint64_t claimed = slice->count;
    slice->stop = &node->stop;
    cl_int result = node->work->run(node->payload, slice);
    if (result < 0) {
        node->fault = BT_FAULT_FOLLOWS | BT_FAULT_IS_NEWS;
        node->stop = result;
    } else if (slice->count < claimed) {
        bt_node_stop(node, CL_CANCELLED_EXT);
    }
    return result < 0 ? 0 : slice->count;
}

void bt_node_leave(struct bt_node *node, uint64_t units_done, uint64_t now, struct bt_wave *wave)
{
    bt_lock(&node->lock);
    if (node->timed)
        node->times.ended = BT_MAX(node->times.ended, now);
    BT_POKE(&node->done, node->done + units_done);
    BT_POKE(&node->runners, node->runners - 1);
    bt_node_end_if_over(node, wave);
    bt_unlock(&node->lock);
}

void bt_node_end_if_over(struct bt_node *node, struct bt_wave *wave)
{
    cl_int reason = node->stop;
    bool whole = node->done == node->units;
    if (node->runners || (!whole && !reason))
        return;
    /* A cancellation that came too late to cut anything short has no effect. */
    bool completes = whole && (!reason || reason == CL_CANCELLED_EXT);
    bt_node_claim_end(node, BT_STARTED, completes ? CL_COMPLETE : reason, wave);
}
