#include "scheduler/pool/task.h"

#include "scheduler/graph/executor.h"

bool bt_node_enter(struct bt_node *node, uint64_t now)
{
    struct bt_pool_state *state = bt_pool_state(node);
    bt_node_lock(node);
    if (bt_node_start(node, BT_PENDING) && node->timed)
        node->times.started = node->times.ended = BT_MAX(now, node->times.unblocked);
    bool enters = node->phase == BT_STARTED && !node->stop;
    if (enters)
        BT_STORE_RELAXED(&state->runners, state->runners + 1);
    bt_node_unlock(node);
    return enters;
}

uint64_t bt_node_run(struct bt_node *node, struct bt_chunk *chunk)
{
    assert(node->phase == BT_STARTED);                                  /* (2) */
    assert(chunk->count && chunk->first + chunk->count <= node->units); /* (10) */
    uint64_t claimed = chunk->count;
    chunk->stop = &node->stop;
    cl_int result = bt_pool_work(node)->run(node->payload, chunk);
    if (result < 0) {
        node->fault = BT_FAULT_FOLLOWS | BT_FAULT_FIRST_IN_QUEUE;
        node->stop = result;
    } else if (chunk->count < claimed) {
        bt_node_stop(node, CL_CANCELLED_EXT);
    }
    return result < 0 ? 0 : chunk->count;
}

/* Under the node's lock, with no thread in it and no task of it left. */
static bool begin_next_stage(struct bt_node *node)
{
    uint64_t units = node->phase == BT_STARTED ? bt_pool_work(node)->next_stage(node->payload) : 0;
    if (units) {
        BT_STORE_RELAXED(&node->units, units);
        BT_STORE_RELAXED(&bt_pool_state(node)->done, 0);
    }
    return units;
}

/* Under the node's lock. Returns whether it has a stage to submit instead. */
static bool end_if_over(struct bt_node *node, struct bt_worklist *worklist)
{
    struct bt_pool_state *state = bt_pool_state(node);
    assert(state->done <= node->units); /* (10) */
    if (state->runners)
        return false;
    cl_int reason = node->stop;
    bool whole = state->done == node->units;
    if (whole && bt_pool_work(node)->next_stage && begin_next_stage(node)) {
        if (!reason)
            return true;
        whole = false;
    }
    if (!whole && !reason)
        return false;
    /* A cancellation that came too late to cut anything short has no effect. */
    bool completes = whole && (!reason || reason == CL_CANCELLED_EXT);
    if (!completes)
        bt_node_raise_progress(node, state->done);
    bt_node_claim_end(node, BT_STARTED, completes ? CL_COMPLETE : reason, worklist);
    return false;
}

void bt_node_leave(struct bt_node *node, uint64_t units_done, uint64_t now,
                   struct bt_worklist *worklist)
{
    struct bt_pool_state *state = bt_pool_state(node);
    bt_node_lock(node);
    if (node->timed)
        node->times.ended = BT_MAX(node->times.ended, now);
    BT_STORE_RELAXED(&state->done, state->done + units_done);
    BT_STORE_RELAXED(&state->runners, state->runners - 1);
    bool goes_on = end_if_over(node, worklist);
    bt_node_unlock(node);
    if (goes_on) {
        bt_node_retain(node);
        node->executor->ops->submit(node, worklist->local);
    }
}

void bt_node_suspend(struct bt_node *node, uint64_t units_done)
{
    struct bt_pool_state *state = bt_pool_state(node);
    bt_node_lock(node);
    BT_STORE_RELAXED(&state->done, state->done + units_done);
    bt_node_unlock(node);
    state->suspended++;
}

void bt_node_end_if_idle(struct bt_node *node, struct bt_worklist *worklist)
{
    bt_node_lock(node);
    end_if_over(node, worklist);
    bt_node_unlock(node);
}
