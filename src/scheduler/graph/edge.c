#include "scheduler/graph/edge.h"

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

static void obstacle_settled(struct bt_watcher *watcher, struct bt_node *source,
                             struct bt_worklist *worklist)
{
    bt_node_clear_obstacle(target_of(watcher), worklist);
    source_settled(watcher, source, worklist);
}

static void fail(struct bt_node *target, cl_int status, struct bt_worklist *worklist)
{
    /* (3), (14). One that started early is about to end with a fault of its own. */
    assert(target->phase != BT_HANDED_OVER);
    assert(target->phase != BT_STARTED || (target->is_pipelined && status != CL_CANCELLED_EXT));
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

void bt_node_fault(struct bt_node *command, cl_int status, struct bt_worklist *worklist)
{
    command->fault = BT_FAULT_FOLLOWS | BT_FAULT_FIRST_IN_QUEUE;
    fail(command, status, worklist);
}

static void part_failed(struct bt_watcher *watcher, struct bt_node *part,
                        struct bt_worklist *worklist)
{
    bt_node_fault(target_of(watcher), part->status, worklist);
}

static const struct bt_watch edge_watches[] = {
    [BT_ORDER_EDGE] = {BT_AT_SETTLING, source_settled, NULL},
    [BT_WAIT_EDGE] = {BT_AT_SETTLING, source_settled, source_failed},
    [BT_PART_EDGE] = {BT_AT_SETTLING, source_settled, part_failed},
};

/* The same kinds, while the edge is also an obstacle to a pipelined command. */
static const struct bt_watch obstacle_watches[] = {
    [BT_ORDER_EDGE] = {BT_AT_SETTLING, obstacle_settled, NULL},
    [BT_WAIT_EDGE] = {BT_AT_SETTLING, obstacle_settled, source_failed},
    [BT_PART_EDGE] = {BT_AT_SETTLING, obstacle_settled, part_failed},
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

    bt_node_lock(source);
    bool is_obstacle = command->is_pipelined && !bt_node_can_follow(command, source);
    if (is_obstacle)
        command->pipelined.obstacles++;
    bt_node_watch_locked(source, &edge->watcher,
                         is_obstacle ? &obstacle_watches[kind] : &edge_watches[kind], worklist);
    bt_node_unlock(source);
}

/* Unlike obstacle_settled(), bt_node_clear_edges() passes this one over. */
static void lasting_obstacle_settled(struct bt_watcher *watcher, struct bt_node *source,
                                     struct bt_worklist *worklist)
{
    if (target_of(watcher)->is_pipelined)
        bt_node_clear_obstacle(target_of(watcher), worklist);
    source_settled(watcher, source, worklist);
}

void bt_node_block_again(struct bt_node *command, struct bt_edge *edge, struct bt_node *source,
                         enum bt_edge_kind kind, struct bt_worklist *worklist)
{
    static const struct bt_watch watches[] = {
        [BT_ORDER_EDGE] = {BT_AT_SETTLING, lasting_obstacle_settled, NULL},
        [BT_PART_EDGE] = {BT_AT_SETTLING, lasting_obstacle_settled, part_failed},
    };
    assert(kind != BT_WAIT_EDGE && source->queue);
    *edge = (struct bt_edge){.target = command};
    command->blockers++;
    if (command->is_pipelined)
        command->pipelined.obstacles++;
    bt_node_watch(source, &edge->watcher, &watches[kind], worklist);
}

void bt_node_leave_external_events(struct bt_node *node, struct bt_worklist *worklist)
{
    for (struct bt_edge *edge = node->edges; edge != node->edges + node->edge_count; edge++) {
        if (!edge->external)
            continue;
        if (bt_node_unwatch(edge->external, &edge->watcher))
            bt_node_unblock(node, worklist);
        bt_node_release(edge->external);
    }
}

void bt_node_clear_edges(struct bt_node *source, struct bt_worklist *worklist)
{
    for (struct bt_link *link = source->watchers.next; link != &source->watchers;
         link = link->next) {
        struct bt_watcher *watcher = BT_CONTAINER_OF(link, struct bt_watcher, link);
        if (watcher->watch->notify == obstacle_settled &&
            bt_node_can_follow(target_of(watcher), source)) {
            watcher->watch = &edge_watches[watcher->watch - obstacle_watches];
            bt_node_clear_obstacle(target_of(watcher), worklist);
        }
    }
}
