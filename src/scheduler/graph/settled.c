#include "scheduler/graph/settled.h"

#include "scheduler/graph/graph.h"

#include <stdlib.h>

struct settling {
    struct bt_node *event; /* not retained, so that it goes when nothing else refers to it */
    atomic_size_t left;    /* nodes that have not settled, and one while it is being set up */
    size_t count;
    struct awaited {
        struct bt_watcher watcher;
        struct settling *settling;
        struct bt_node *node;
    } awaited[];
};

static void count_down(struct settling *settling, struct bt_worklist *worklist)
{
    struct bt_node *event = settling->event;
    if (--settling->left > 0 || !bt_node_try_retain(event))
        return;
    /* Nothing else ends it, so the worklist's reference keeps this from being the last. */
    bt_node_claim_end(event, BT_PENDING, CL_COMPLETE, worklist);
    bt_node_release(event);
}

static void node_settled(struct bt_watcher *watcher, BT_UNUSED struct bt_node *node,
                         struct bt_worklist *worklist)
{
    count_down(BT_CONTAINER_OF(watcher, struct awaited, watcher)->settling, worklist);
}

static void stop_watching(void *payload, BT_UNUSED cl_int status)
{
    struct settling *settling = payload;
    if (!bt_node_usable(settling->event))
        return;
    for (size_t i = 0; i < settling->count; i++) {
        bt_node_unwatch(settling->awaited[i].node, &settling->awaited[i].watcher);
        bt_node_release(settling->awaited[i].node);
    }
    free(settling);
}

cl_int bt_complete_when_settled(struct bt_node *event, const struct bt_node_list *nodes)
{
    static const struct bt_work work = {.flags = BT_WORK_IGNORES_CANCEL, .finish = stop_watching};
    static const struct bt_watch watch = {BT_AT_SETTLING, node_settled, NULL};
    struct settling *settling = malloc(sizeof *settling + nodes->count * sizeof *settling->awaited);
    if (!settling)
        return CL_OUT_OF_HOST_MEMORY;
    *settling = (struct settling){.event = event, .left = nodes->count + 1, .count = nodes->count};
    event->work = &work;
    event->payload = settling;

    struct bt_worklist worklist = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        struct awaited *awaited = &settling->awaited[i];
        *awaited = (struct awaited){.settling = settling, .node = bt_node_at(nodes, i)};
        bt_node_retain(awaited->node);
        bt_node_watch(awaited->node, &awaited->watcher, &watch, &worklist);
        /* A wait for the new event knows of no executor to tell. */
        if (awaited->node->queue)
            bt_executor_flush(awaited->node->queue->executor);
    }
    count_down(settling, &worklist);
    bt_worklist_run(&worklist);
    return CL_SUCCESS;
}
