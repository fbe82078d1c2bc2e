#include "scheduler/pool/caller_runs.h"

#include "os/floating_point.h"
#include "scheduler/graph/graph.h"
#include "scheduler/graph/observer.h"
#include "scheduler/pool/deferred_wake.h"
#include "scheduler/pool/pool.h"

static bool take_task(struct bt_node *node)
{
    if (!bt_may_run_inline(node))
        return false;
    unsigned likeliest = BT_LOAD_RELAXED(&bt_queue_hints(node->queue)->last_run_queue);
    return bt_take_deferred(node) ||
           bt_run_queue_withdraw(&bt_group_of(node->executor)->run_queues[likeliest], node);
}

static void run_here(struct bt_node *node)
{
    uint64_t began = bt_now();
    if (!bt_node_enter(node, began))
        return;
    struct bt_chunk chunk = {.count = node->units, .worker_count = 1};
    unsigned hosts_mode = bt_enter_default_floating_point();
    uint64_t done = bt_node_run(node, &chunk);
    bt_restore_floating_point(hosts_mode);

    if (bt_observer)
        bt_observer->ran(node, began, done);
    struct bt_worklist worklist = {0};
    bt_node_leave(node, done, bt_now(), &worklist);
    bt_worklist_run(&worklist);
}

static bool should_run_here(struct bt_sched_queue *queue)
{
    return (bt_wake_is_deferred() || !bt_pool_has_ready_worker(queue)) &&
           !bt_pool_has_more_urgent(queue);
}

void bt_run_on_caller(const struct bt_wait_target *target)
{
    bt_note_wait(target->queue);
    for (bool ran = true; ran && should_run_here(target->queue);) {
        struct bt_node *node = target->next(target);
        if (!node)
            break;
        bt_note_wait(target->queue);
        if ((ran = take_task(node))) {
            run_here(node);
            bt_node_release(node); /* the task's reference */
        }
        bt_node_release(node);
    }
    bt_flush_deferred_wake();
}
