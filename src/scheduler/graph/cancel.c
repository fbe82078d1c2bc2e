/* (8) A list is cancelled in two passes. The first dooms the nodes that have not started, which
 *     ends nothing and so unblocks nothing. Only the second ends nodes and stops running ones.
 *
 * Programs free memory when a marker has ended. So cancelling a whole lane only notes the status
 * with which such a command will end, once it is unblocked. */
#include "scheduler/graph/cancel.h"

#include "scheduler/graph/graph.h"
#include "scheduler/graph/observer.h"
#include "scheduler/graph/queue.h"

#include <stdlib.h>

static bool is_cancellable(const struct bt_node *node)
{
    return !(bt_node_flags(node) & BT_WORK_GIVES_BACK);
}

static void end_or_stop(struct bt_node *node, struct bt_wave *wave)
{
    if (bt_node_claim_end(node, BT_DOOMED, CL_CANCELLED_EXT, wave) || node->phase != BT_STARTED)
        return;
    bt_lock(&node->lock);
    bt_node_stop(node, CL_CANCELLED_EXT);
    bt_node_end_if_over(node, wave); /* no worker is in a command that has been pre-empted */
    bt_unlock(&node->lock);
}

static void announce(const struct bt_node_list *nodes, struct bt_node *trigger, bool with_lane)
{
    for (size_t i = 0; bt_observer && i < nodes->count; i++)
        if (is_cancellable(bt_node_at(nodes, i)))
            bt_observer->cancels(bt_node_at(nodes, i), trigger, with_lane);
}

static void doom(struct bt_node *node, bool with_lane)
{
    if (with_lane && bt_node_flags(node) & BT_WORK_TELLS_SETTLING)
        bt_node_stop(node, CL_CANCELLED_EXT);
    else if (is_cancellable(node))
        bt_node_advance(node, BT_PENDING, BT_DOOMED);
}

static void cancel(const struct bt_node_list *nodes, bool with_lane, struct bt_wave *wave)
{
    for (size_t i = 0; i < nodes->count; i++)
        doom(bt_node_at(nodes, i), with_lane);
    for (size_t i = 0; i < nodes->count; i++)
        if (is_cancellable(bt_node_at(nodes, i)))
            end_or_stop(bt_node_at(nodes, i), wave);
}

static void cancel_now(const struct bt_node_list *nodes, struct bt_node *trigger, bool with_lane)
{
    announce(nodes, trigger, with_lane);
    /* A callback that this sets off may release the caller's references. */
    for (size_t i = 0; i < nodes->count; i++)
        bt_node_retain(bt_node_at(nodes, i));

    struct bt_wave wave = {0};
    cancel(nodes, with_lane, &wave);
    bt_wave_run(&wave);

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

cl_int bt_cancel_lane(struct bt_lane *lane)
{
    size_t count;
    struct bt_node **commands = bt_lane_snapshot(lane, &count);
    if (!commands)
        return CL_OUT_OF_HOST_MEMORY;
    cancel_now(&(struct bt_node_list){.owners = (void **)commands, .count = count}, NULL, true);
    for (size_t i = 0; i < count; i++)
        bt_node_release(commands[i]);
    free(commands);
    return CL_SUCCESS;
}

/* ---- Triggers ---- */

struct lookout {
    struct bt_watcher watcher;
    struct standing_order *order;
};

/* What bt_cancel_on() leaves behind. It retains and watches `count` targets and then the trigger,
 * and is decided when the trigger ends or the last target does. */
struct standing_order {
    struct bt_step conclusion;
    size_t count;
    atomic_size_t targets_left;
    atomic_bool decided;
    atomic_uint delays; /* of the conclusion: being undecided, and being set up */
    struct bt_node **nodes;
    struct lookout lookouts[];
};

static void conclude(struct bt_step *step, struct bt_wave *wave)
{
    struct standing_order *order = BT_CONTAINER_OF(step, struct standing_order, conclusion);
    struct bt_node_list targets = {.owners = (void **)order->nodes, .count = order->count};
    if (order->nodes[order->count]->status == CL_COMPLETE) {
        announce(&targets, order->nodes[order->count], false);
        cancel(&targets, false, wave);
    }
    for (size_t i = 0; i <= order->count; i++) {
        bt_node_unwatch(order->nodes[i], &order->lookouts[i].watcher);
        bt_node_release(order->nodes[i]);
    }
    free(order);
}

static void end_delay(struct standing_order *order, struct bt_wave *wave)
{
    if (atomic_fetch_sub(&order->delays, 1) == 1)
        bt_fifo_push(&wave->steps, &order->conclusion.chain);
}

static void watched_node_ended(struct bt_watcher *watcher, struct bt_node *node,
                               struct bt_wave *wave)
{
    struct standing_order *order = BT_CONTAINER_OF(watcher, struct lookout, watcher)->order;
    bool decides = node == order->nodes[order->count] || --order->targets_left == 0;
    if (decides && !atomic_exchange(&order->decided, true))
        end_delay(order, wave);
}

cl_int bt_cancel_on(const struct bt_node_list *nodes, struct bt_node *trigger)
{
    static const struct bt_watch watch = {BT_AT_END, watched_node_ended, NULL};
    if (trigger->status == CL_COMPLETE) {
        cancel_now(nodes, trigger, false);
        return CL_SUCCESS;
    }

    size_t count = nodes->count;
    struct standing_order *order =
        malloc(sizeof *order + (count + 1) * (sizeof *order->lookouts + sizeof *order->nodes));
    if (!order)
        return CL_OUT_OF_HOST_MEMORY;
    *order = (struct standing_order){
        .conclusion.run = conclude,
        .count = count,
        .targets_left = count,
        .delays = 2,
        .nodes = (struct bt_node **)&order->lookouts[count + 1],
    };
    for (size_t i = 0; i <= count; i++)
        bt_node_retain(order->nodes[i] = i < count ? bt_node_at(nodes, i) : trigger);

    struct bt_wave wave = {0};
    for (size_t i = 0; i <= count; i++) {
        order->lookouts[i].order = order;
        bt_node_watch(order->nodes[i], &order->lookouts[i].watcher, &watch, &wave);
    }
    end_delay(order, &wave);
    bt_wave_run(&wave);
    return CL_SUCCESS;
}
