#include "scheduler/graph/node.h"

#include "os/fork.h"

_Thread_local unsigned bt_node_locks_held;

void bt_node_init(struct bt_node *node, const struct bt_node_owner *owner)
{
    *node = (struct bt_node){
        .owner = owner,
        .fork_epoch = (uint16_t)bt_fork_epoch(),
        .references = 1,
        .phase = BT_PENDING,
        .status = CL_SUBMITTED,
    };
    bt_ring_init(&node->watchers);
}

bool bt_node_try_retain(struct bt_node *node)
{
    unsigned count = BT_LOAD_RELAXED(&node->references);
    while (count && !atomic_compare_exchange_weak(&node->references, &count, count + 1))
        ;
    return count != 0;
}

void bt_node_destroy(struct bt_node *node)
{
    assert(!node->queue || node->moment == BT_AT_SETTLING); /* (6) */
    /* An external event that nothing refers to goes without ending, but its work is finished. */
    if (!bt_node_has_ended(node) && node->work && node->work->finish)
        node->work->finish(node->payload, CL_CANCELLED_EXT);
    node->owner->destroy(node);
}

bool bt_node_usable(const struct bt_node *node)
{
    return node->fork_epoch == (uint16_t)bt_fork_epoch() ||
           (node->lock.word == BT_UNLOCKED && node->moment == BT_AT_SETTLING);
}

uint64_t bt_node_raise_progress(struct bt_node *node, uint64_t done)
{
    uint64_t known = node->reported;
    while (known < done && !atomic_compare_exchange_weak(&node->reported, &known, done))
        ;
    return BT_MAX(done, known);
}

void bt_node_watch_locked(struct bt_node *node, struct bt_watcher *watcher,
                          const struct bt_watch *watch, struct bt_worklist *worklist)
{
    *watcher = (struct bt_watcher){.watch = watch};
    if (watch->failed && node->status < 0)
        watch->failed(watcher, node, worklist);
    if (node->moment >= watch->moment)
        watch->notify(watcher, node, worklist);
    else
        bt_ring_append(&node->watchers, &watcher->link);
}

void bt_node_watch(struct bt_node *node, struct bt_watcher *watcher, const struct bt_watch *watch,
                   struct bt_worklist *worklist)
{
    bt_node_lock(node);
    bt_node_watch_locked(node, watcher, watch, worklist);
    bt_node_unlock(node);
}

bool bt_node_unwatch(struct bt_node *node, struct bt_watcher *watcher)
{
    bt_node_lock(node);
    bool waiting = watcher->link.next != NULL;
    if (waiting)
        bt_ring_remove(&watcher->link);
    bt_node_unlock(node);
    return waiting;
}

void bt_node_reach(struct bt_node *node, enum bt_moment moment, struct bt_worklist *worklist)
{
    assert(bt_node_locks_held && moment > node->moment); /* (4) */
    bool fails = node->moment < BT_AT_END && node->status < 0;
    node->moment = moment;
    for (struct bt_link *link = node->watchers.next, *next; link != &node->watchers; link = next) {
        struct bt_watcher *watcher = BT_CONTAINER_OF(link, struct bt_watcher, link);
        next = link->next;
        if (fails && watcher->watch->failed)
            watcher->watch->failed(watcher, node, worklist);
        if (watcher->watch->moment <= moment) {
            bt_ring_remove(link);
            watcher->watch->notify(watcher, node, worklist);
        }
    }
}
