/* What the scheduler sees of a command queue: its unsettled commands, in order.
 *
 * (7) A command joins its queue's list when it is submitted, and leaves when it has settled. So one
 *     that follows all before it needs no edges: it has one blocker until it heads the list.
 */
#pragma once

#include "scheduler/graph/executor.h"
#include "scheduler/graph/worklist.h"

enum bt_priority { BT_LOW, BT_MEDIUM, BT_HIGH, BT_PRIORITIES };

struct bt_sched_queue {
    /* Set by bt_sched_queue_init(). */
    _Atomic(struct bt_executor *) executor; /* of new commands that name no other; it may change */
    enum bt_priority priority;
    bool may_spin;
    unsigned number;

    atomic_uint fork_epoch;
    struct bt_lock trigger_lock; /* guards `trigger`, and comes before that one's own lock */
    struct bt_queue_trigger *trigger;
    _Alignas(8) char executor_state[BT_EXECUTOR_STATE_SIZE]; /* starts as 0 */

    /* While commands are waiting, those who add them and those who remove them share no lock.
     * Adding takes `tail_lock`. Removing takes `lock`, and then the other only at the tail. */
    _Alignas(BT_CACHE_LINE) struct bt_lock lock;
    struct bt_entry start; /* stands before the head */

    _Alignas(BT_CACHE_LINE) struct bt_lock tail_lock; /* guards these four, and tail->next */
    struct bt_entry *tail;
    struct bt_entry *barrier; /* the latest unsettled command that blocks later ones */
    uint64_t appended;        /* entries, ever */
    struct bt_node *cause;    /* optional: see queue_trigger.h */

    /* What `appended` has been when the list became empty. It may lag, or go back. */
    _Alignas(BT_CACHE_LINE) _Atomic uint64_t drained;
};

/* A queue owns nothing. Its memory must outlast the nodes that were submitted to it. */
cl_int bt_sched_queue_init(struct bt_sched_queue *queue, struct bt_executor *executor,
                           enum bt_priority priority, bool may_spin);

/* False in a forked child for a queue that was in use at the fork. */
bool bt_sched_queue_usable(struct bt_sched_queue *queue);

/* Whether all its commands have settled. */
bool bt_sched_queue_is_empty(struct bt_sched_queue *queue);

/* The middle of bt_node_submit(). */
void bt_sched_queue_append(struct bt_node *command, enum bt_order order,
                           struct bt_worklist *worklist);

/* For a command that has been admitted to a pipeline, where the next in order may follow it. */
void bt_sched_queue_pass_turn(struct bt_node *command, struct bt_worklist *worklist);

/* For a command that has settled. */
void bt_sched_queue_remove(struct bt_node *command, struct bt_worklist *worklist);

/* Starts fetching what an executor is likely to need after this unsettled command. */
void bt_sched_queue_look_ahead(const struct bt_node *command);

/* Blocks until every command submitted so far has settled. */
void bt_sched_queue_finish(struct bt_sched_queue *queue);

/* The first unsettled command, retained, as long as `command` has not ended; otherwise NULL. */
struct bt_node *bt_sched_queue_head_before(struct bt_node *command);

/* Returns the unsettled commands, retained, in a list to be freed; or NULL if memory ran out. */
struct bt_node **bt_sched_queue_snapshot(struct bt_sched_queue *queue, size_t *count);

/* Likewise, but only the last few that are `wanted`, in any order. Returns how many. */
size_t bt_sched_queue_last(struct bt_sched_queue *queue, bool (*wanted)(const struct bt_node *),
                           struct bt_node **commands, size_t capacity);

/* For queue_trigger.c, which keeps the cause alive. */
void bt_sched_queue_set_cause(struct bt_sched_queue *queue, struct bt_node *cause);
